#pragma once

#include "core/program/program_run.h"
#include "ui/widgets/labels.h"

namespace launchlab {

/// Names the files that a run wrote to its scratch folder, and copies them to where the user says.
class WrittenFiles : public QWidget {
 public:
  WrittenFiles();

  /// It takes no room while the run, which may be null, has none.
  void display(std::shared_ptr<const program::ProgramRun> run);

 private:
  void keep();

  std::shared_ptr<const program::ProgramRun> m_run;
  QLabel* m_words = named("Files written", makeLabel());
};

}  // namespace launchlab
