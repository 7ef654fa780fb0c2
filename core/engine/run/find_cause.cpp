#include "core/engine/run/find_cause.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/experiment/edit.h"

namespace launchlab::engine {
namespace {

constexpr double replaySeconds = 10;

Findings causesIn(const Result& result) {
  Findings causes = result.findings;
  std::erase_if(causes, [](const Finding& finding) { return !finding.thread || !finding.isError(); });
  return causes;
}

Result replay(const experiment::Setup& setup, const experiment::ExperimentFile& asWritten, Executor& executor,
              const Control& control) {
  return runSetup(setup, asWritten, {.timed = false, .timeoutSeconds = replaySeconds}, executor, control);
}

Edit debugBuild(const experiment::Experiment& experiment) {
  std::vector<std::string> options{experiment::tomlString("-G")};
  for (const std::string& option : experiment.compilerOptions) options.push_back(experiment::tomlString(option));
  return {{"compiler"}, "options", "[" + joined(options, ", ") + "]"};
}

}  // namespace

bool lacksCause(const Result& result) {
  const bool failed =
      result.status == Status::Fault || result.status == Status::Timeout || result.status == Status::WrongResult;
  return failed && result.origin != Origin::Prediction && result.message.empty() && causesIn(result).empty();
}

Result findCause(Result result, const experiment::Setup& setup, const experiment::ExperimentFile& asWritten,
                 Executor& executor, const Control& control) {
  experiment::Setup simulated = setup;
  simulated.device.ordinal = -1;
  const experiment::Experiment experiment = setup.experiment();
  Result replayed = result.origin == Origin::Simulator ? result : replay(simulated, asWritten, executor, control);
  std::string how = replayed.smallerSize.empty() ? "" : " on a smaller problem";
  if (causesIn(replayed).empty() && replayed.status > Status::Stopped && result.status == Status::WrongResult) {
    // The optimiser deletes some bugs, such as a constant overrun of a local array.
    simulated.edits.push_back(debugBuild(experiment));
    if (Result unoptimised = replay(simulated, asWritten, executor, control); !causesIn(unoptimised).empty()) {
      replayed = std::move(unoptimised);
      how += ", compiled with -G";
    }
  }
  if (replayed.status == Status::Stopped) return result;
  if (replayed.status == Status::Partial) how += ", a spread of its blocks only";
  const Findings causes = causesIn(replayed);
  result.findings.insert(result.findings.begin(), causes.begin(), causes.end());
  if (replayed.status < Status::Stopped)
    result.message = "The simulator could not replay it. " + replayed.message;
  else
    result.message =
        fmt::format("Replayed on the simulator{}: {}.", how,
                    causes.empty() ? "no check found a cause" : "the first finding is the cause that it saw");
  return result;
}

}  // namespace launchlab::engine
