#pragma once

#include <QLineEdit>
#include <QPlainTextEdit>

#include "ui/views/program/step_list.h"
#include "ui/views/program/written_files.h"
#include "ui/views/view.h"

namespace launchlab {

/// What a whole program is given, and the steps, output and files of its latest run.
class ProgramView : public View {
 public:
  explicit ProgramView(const Subject& subject);

 private:
  void arrange();
  QString redraw() override;
  void showSetup();
  void showOutput();
  [[nodiscard]] QString stepsHint() const;
  [[nodiscard]] QString ending() const;
  void showLine(const engine::SourceLine& place);
  void changeSetup(const std::function<void(ProgramSetup&)>& change);

  const ProgramRuns& m_runs;
  ProgramLaunches& m_launches;
  QLineEdit* m_arguments = named("Program arguments", new QLineEdit,
                                 "What follows the program's name on a command line. Double quotes keep blanks in one");
  QLineEdit* m_options = named("Compiler options", new QLineEdit, "For nvcc, such as -DN=64, -Iinclude or -rdc=true");
  QPlainTextEdit* m_input =
      named("Program input", new QPlainTextEdit, "Its standard input, which scanf and std::cin read");
  QLabel* m_staleRun = makeNotice("Stale", 3);
  QWidget* m_upperHalf = new QWidget;
  StepList* m_steps;
  QLabel* m_noSteps = named("No steps", makeLabel({}, LabelStyle::Muted));
  QLabel* m_outputTitle = named("Output title", unwrapped(makeLabel("Output", LabelStyle::Bold)));
  QLabel* m_ending = named("Ending", unwrapped(makeLabel({}, LabelStyle::Muted)));
  QPlainTextEdit* m_output = named("Program output", new QPlainTextEdit);
  WrittenFiles* m_files = new WrittenFiles;
  std::string m_outputShown;
};

}  // namespace launchlab
