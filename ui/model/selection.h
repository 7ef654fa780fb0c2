#pragma once

#include "ui/model/live_check.h"

namespace launchlab {

/// The launch that the controls and the views are about, and the finding that they are sent to.
class Selection : public QObject {
  Q_OBJECT

 public:
  Selection(const Documents& documents, const LiveCheck& check);

  /// A check that leaves no such launch moves it to the main one.
  [[nodiscard]] int launchIndex() const { return m_launchIndex; }
  /// Null when the experiment is invalid.
  [[nodiscard]] const experiment::CheckedLaunch* launch() const;
  /// Does nothing unless the plan has such a launch.
  void chooseLaunch(std::optional<int> index);
  /// Has the views go to its launch, line and element. `view` comes forward, or else the one that shows its cause.
  void chooseFinding(const Finding& finding, const QString& view = {});

 signals:
  void launchChosen();
  void findingChosen(const launchlab::Finding& finding, const QString& view);

 private:
  const LiveCheck& m_check;
  int m_launchIndex = -1;
};

}  // namespace launchlab
