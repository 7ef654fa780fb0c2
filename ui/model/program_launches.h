#pragma once

#include "core/program/capture/captured_experiment.h"
#include "core/program/capture/launch_in_source.h"
#include "ui/model/program_runs.h"

namespace launchlab {

/// One launch of a program's run, which has been made an experiment.
struct ChosenLaunch {
  /// The run's number, and the launch's place among that run's.
  int run = 0;
  int index = 0;
  size_t launchesOfRun = 0;
  engine::SourceLine place;
  program::CapturedExperiment captured;
  program::LaunchInSource inSource;
};

/// Makes a launch of the open program's latest run the experiment, with the data that it really had.
class ProgramLaunches : public QObject {
 public:
  ProgramLaunches(Documents& documents, const Programs& programs, ProgramRuns& runs, Runner& runner)
      : m_documents(documents), m_programs(programs), m_runs(runs), m_runner(runner) {}

  /// `index` is a place among the run's launches. If it cannot be had, the document's notice says why.
  void choose(int index, const std::function<void()>& then = {});
  /// A launch of that kernel, or else the main one, running the program first if need be. `then` follows also when
  /// there is none.
  void chooseLike(const std::string& kernel, const std::function<void()>& then);
  /// The one that is shown; null when none is.
  [[nodiscard]] const ChosenLaunch* chosen() const;

 private:
  void show(const ChosenLaunch& launch, const std::function<void()>& then);

  Documents& m_documents;
  const Programs& m_programs;
  ProgramRuns& m_runs;
  Runner& m_runner;
  /// By their experiments' paths. Those of earlier runs stay, since Undo can lead back to them.
  std::map<std::filesystem::path, ChosenLaunch> m_chosen;
};

}  // namespace launchlab
