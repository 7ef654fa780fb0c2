#pragma once

#include <QTreeWidget>
#include <functional>

#include "core/program/program_run.h"

namespace launchlab {

/// A program's calls of CUDA in order, each with its line, how often it was made and what came of it.
class StepList : public QTreeWidget {
 public:
  struct Actions {
    std::function<void(int)> chooseLaunch;
    std::function<void(const engine::SourceLine&)> showLine;
  };

  explicit StepList(Actions actions);

  /// Null empties it. Steps are marked with the run's findings unless those are hidden.
  void display(std::shared_ptr<const program::ProgramRun> run, std::optional<int> chosenLaunch, bool hidesDiagnosis);

 protected:
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void follow(const QTreeWidgetItem* item, int column) const;
  [[nodiscard]] QTreeWidgetItem* makeItem(const program::Step& step, const Finding* finding) const;
  [[nodiscard]] QString describe(const program::Step& step) const;
  [[nodiscard]] QString outcomeOf(const program::Step& step, const Finding* finding) const;

  Actions m_actions;
  std::shared_ptr<const program::ProgramRun> m_run;
  std::optional<int> m_chosen;
  bool m_hidesDiagnosis = false;
  bool m_isDark = false;
};

}  // namespace launchlab
