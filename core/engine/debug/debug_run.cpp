#include "core/engine/debug/debug_run.h"

#include "core/engine/run/single_run.h"

namespace launchlab::engine {

DebugRun debugSetup(experiment::Setup setup, const DebugQuery& query, double timeoutSeconds, Executor& executor,
                    const Control& control) {
  setup.device.ordinal = -1;
  setup.device.host.clear();
  SingleRun single(setup, setup.file, {.timed = false, .timeoutSeconds = timeoutSeconds, .mode = query});
  DebugRun run{single.start(executor, control)};
  if (std::optional<Recording> recording = std::exchange(run.result.execution.recording, std::nullopt)) {
    run.playback = std::make_shared<Playback>(std::move(*recording));
    run.sources = single.sources();
  } else if (run.result.status >= Status::Partial) {
    run.result.status = Status::Partial;
    run.result.message = "The simulator did not get as far as that block. " + run.result.message;
  }
  return run;
}

std::vector<std::string> notesOn(const DebugRun& run) {
  const Recording& recording = run.playback->recording();
  std::vector<std::string> notes;
  if (recording.variables.empty()) notes.emplace_back("Its PTX was made without -G, so it names no variables.");
  if (!run.result.smallerSize.empty())
    notes.push_back("This is the simulator's smaller problem: " + run.result.smallerSize + ".");
  if (recording.ranAlone)
    notes.emplace_back("The blocks before this one would take too long, so memory lacks what they write.");
  return notes;
}

}  // namespace launchlab::engine
