#pragma once

#include "ui/model/program_runs.h"

namespace launchlab {

/// What the window says of what is open: the latest run's result while that applies, or else the prediction.
class CurrentVerdict : public QObject {
  Q_OBJECT

 public:
  CurrentVerdict(const LiveCheck& check, const Runs& runs, const Programs& programs, const ProgramRuns& programRuns);

  /// With its diagnosis, whether or not that is hidden.
  [[nodiscard]] const engine::Result& whole() const;
  /// Only its symptoms while the diagnosis is hidden.
  [[nodiscard]] const engine::Result& shown() const { return m_hidesDiagnosis ? m_symptoms : whole(); }
  /// That comes from a whole program's own run, so its launches and buffers are not the experiment's.
  [[nodiscard]] bool isOfProgram() const;
  /// As `shown`, but always about the experiment, for whatever draws that.
  [[nodiscard]] const engine::Result& ofExperiment() const {
    return m_hidesDiagnosis ? m_experimentSymptoms : wholeOfExperiment();
  }
  /// While a class is guessing, nothing in the window may give the cause away.
  [[nodiscard]] bool hidesDiagnosis() const { return m_hidesDiagnosis; }
  void hideDiagnosis(bool hidden);

 signals:
  /// It follows every check and every change to the runs, and comes only while an experiment is open.
  void changed();
  /// After `changed`.
  void diagnosisSwitched();

 private:
  [[nodiscard]] const engine::Result& wholeOfExperiment() const;
  void update();

  const LiveCheck& m_check;
  const Runs& m_runs;
  const Programs& m_programs;
  const ProgramRuns& m_programRuns;
  bool m_hidesDiagnosis = false;
  engine::Result m_symptoms;
  engine::Result m_experimentSymptoms;
};

}  // namespace launchlab
