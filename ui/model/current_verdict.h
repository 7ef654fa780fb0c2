#pragma once

#include "ui/model/runs.h"

namespace launchlab {

/// What the window says of the open experiment: the latest run's result while that applies, or else the prediction.
class CurrentVerdict : public QObject {
  Q_OBJECT

 public:
  CurrentVerdict(const LiveCheck& check, const Runs& runs);

  /// With its diagnosis, whether or not that is hidden.
  [[nodiscard]] const engine::Result& whole() const;
  /// Only its symptoms while the diagnosis is hidden.
  [[nodiscard]] const engine::Result& shown() const { return m_hidesDiagnosis ? m_symptoms : whole(); }
  /// While a class is guessing, nothing in the window may give the cause away.
  [[nodiscard]] bool hidesDiagnosis() const { return m_hidesDiagnosis; }
  void hideDiagnosis(bool hidden);

 signals:
  /// It follows every check and every change to the runs, and comes only while an experiment is open.
  void changed();
  /// After `changed`.
  void diagnosisSwitched();

 private:
  void update();

  const LiveCheck& m_check;
  const Runs& m_runs;
  bool m_hidesDiagnosis = false;
  engine::Result m_symptoms;
};

}  // namespace launchlab
