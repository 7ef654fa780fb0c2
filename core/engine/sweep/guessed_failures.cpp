#include "core/engine/sweep/guessed_failures.h"

#include "core/engine/run/single_run.h"
#include "core/engine/sweep/summary.h"

namespace launchlab::engine {

void excuseFailuresOfGuesses(Ledger& ledger, PointRunner& runner, const experiment::ExperimentFile& asWritten,
                             Executor& executor, const SweepOptions& options) {
  if (runner.pipeline().experiment().guesses.empty()) return;
  SweepResult& sweep = ledger.result();
  for (const FailureGroup& group : failuresOf(sweep)) {
    if (exitCodeOf(group.status) != exitCodeOf(Status::Fault)) continue;
    ledger.report("Looking into the guesses");
    experiment::Setup setup = runner.pipeline().setup();
    for (Edit& edit : runner.editsAt(sweep.points[group.example].values)) setup.edits.push_back(std::move(edit));
    const RunOptions once{.timed = false, .checks = options.checks, .timeoutSeconds = options.timeoutSeconds};
    if (!runSetup(setup, asWritten, once, executor, ledger.quietControl()).restsOnGuess) continue;
    for (SweepPoint& point : sweep.points) {
      if (point.status != group.status || point.kind != group.kind) continue;
      point.status = Status::Partial;
      point.reason += " This may come from launchlab's guesses, and not from your program.";
    }
  }
}

}  // namespace launchlab::engine
