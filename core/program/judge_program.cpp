#include "core/program/judge_program.h"

#include <fmt/core.h>

#include <csignal>
#include <cstring>

#include "core/base/phrases.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/cuda/launch/cuda_error.h"
#include "core/program/own_verdict.h"

namespace launchlab::program {
namespace {
using engine::Status;

bool mayFailOfConfinement(const Ending& ending) { return ending.exitStatus != 0 && !ending.refusals.empty(); }

std::string afterItsLastWords(const Ending& ending) {
  const std::string line = lastLineOf(trimmed(ending.errorOutput).empty() ? ending.output : ending.errorOutput);
  return line.empty() ? "" : fmt::format(", after printing \"{}\"", line);
}

std::optional<Finding> findingOfSignal(const ProgramRun& run) {
  const Ending& ending = *run.ending;
  if (std::optional<Finding> assertion =
          ending.signal == SIGABRT ? failedAssertion(ending.errorOutput) : std::nullopt) {
    if (!run.record.gaveWork()) assertion->kind = FindingKind::Crash;
    return assertion;
  }
  const Findings& known = run.record.observed.findings;
  if (hasKind(known, FindingKind::Crash)) return std::nullopt;
  return Finding{.kind = FindingKind::Crash,
                 .message = fmt::format("The program crashed with signal {} ({}){}.", ending.signal,
                                        strsignal(ending.signal), afterItsLastWords(ending))};
}

/// What the way that it ended, by itself, says against it.
std::optional<Finding> findingOfEnding(const ProgramRun& run, const std::optional<StatedVerdict>& stated) {
  const Ending& ending = *run.ending;
  if (mayFailOfConfinement(ending)) return std::nullopt;
  if (ending.signal != 0) return findingOfSignal(run);
  if (!run.record.gaveWork()) return std::nullopt;
  if (ending.exitStatus != 0)
    return Finding{.kind = FindingKind::ProgramFailed,
                   .message = fmt::format("The program failed: it exited with status {}{}.", ending.exitStatus,
                                          afterItsLastWords(ending))};
  if (!stated || stated->passed) return std::nullopt;
  // An earlier line may be about a version that is meant to fail.
  return Finding{.kind = FindingKind::ProgramFailed,
                 .severity = stated->isLast ? Severity::Error : Severity::Warning,
                 .message = fmt::format("The program printed \"{}\", although it exited with status 0.", stated->line)};
}

/// They become warnings, ahead of the failure, if the program turns out to have failed.
void settleSuspicions(Findings& findings, const Findings& suspicions) {
  const auto isFailure = [](const Finding& finding) {
    return finding.isError() && isOneOf(finding.kind, {FindingKind::ProgramFailed, FindingKind::Mismatch});
  };
  if (std::ranges::any_of(findings, isFailure))
    for (const Finding& suspicion : suspicions) findings.emplace_back(suspicion).severity = Severity::Warning;
  experiment::sortBySeverity(findings);
  const auto mayBeTheCause = [&](const Finding& finding) {
    return finding.severity != Severity::Advice && !isFailure(finding);
  };
  if (std::ranges::none_of(findings, [&](const Finding& finding) { return finding.isError() && !isFailure(finding); }))
    std::ranges::stable_partition(findings, mayBeTheCause);
}

Finding limitFinding(const ProgramRun& run) {
  Finding finding{FindingKind::ProgramLimit, Severity::Warning, run.ending->limitMessage};
  if (run.ending->limit == Ending::Limit::Time)
    finding.message += run.record.simulatedSeconds * 3 > run.ending->seconds
                           ? " Much of that went to the simulator; --timeout allows longer."
                           : " It may be in an endless loop; if it is only slow, --timeout allows longer.";
  return finding;
}

void addLaunches(engine::Result& result, const DeviceRecord& record, const cuda::Device& device) {
  for (const ProgramLaunch& launch : record.launches) {
    const auto index = static_cast<int>(result.launches.size());
    result.launches.push_back({index, launch.kernel, launch.config, launch.facts, cuda::occupancyOf(launch.on(device)),
                               launch.error.empty() ? cuda::cuda_error::success : launch.error});
    if (launch.estimate) {
      engine::Estimate& estimate = result.execution.estimates[index] = *launch.estimate;
      engine::Profile& profile = estimate.profile;
      profile.launch = index;
      profile.kernel = launch.kernel;
      profile.microseconds = estimate.microseconds;
      profile.repeat = estimate.launches = launch.count;
      // The record is the program's to write.
      profile.arithmetic = std::min(profile.arithmetic, engine::GpuPart::Tensor);
      profile.part = std::min(profile.part, std::optional(engine::GpuPart::Tensor));
    }
    if (launch.timing) result.execution.timings[index] = *launch.timing;
  }
}

/// The status of a run in which nothing was found, and why it is not `ok`.
std::pair<Status, std::string> reachOf(const ProgramRun& run) {
  const Ending& ending = *run.ending;
  if (ending.limit == Ending::Limit::Stopped) return {Status::Stopped, {}};
  if (!run.record.unsupported.empty()) return {Status::Unsupported, run.record.unsupported};
  if (!run.record.observed.leftOut.empty()) return {Status::Partial, {}};
  // A program that is only slow or large cannot be told from an endless one.
  if (ending.limit != Ending::Limit::None) return {Status::Partial, {}};
  if (mayFailOfConfinement(ending)) return {Status::Partial, {}};
  if (run.record.launchesNeverRun != 0 || run.record.unlistedErrors != 0) return {Status::Partial, {}};
  return {ending.exitStatus != 0 && !run.record.gaveWork() ? Status::Partial : Status::Ok, {}};
}

std::string headlineOfFault(const engine::Result& result, const Ending& ending) {
  const auto cause = std::ranges::find(result.findings, Status::Fault, engine::statusOf);
  if (cause != result.findings.end() && (cause->thread || cause->launch)) {
    if (!cause->cudaError.empty()) return fmt::format("A kernel faulted: \"{}\"", cuda::errorWording(cause->cudaError));
    if (ending.signal == 0) return "A kernel has a fault, which a GPU may not notice";
  }
  return ending.signal != 0 ? "The program crashed" : "The program has a fault, which may not crash it";
}

std::string headlineOfRun(const engine::Result& result, const ProgramRun& run, bool passed) {
  switch (result.status) {
    case Status::Invalid:
    case Status::Unsupported: return "The program needs something that launchlab lacks";
    case Status::Stopped: return "Stopped";
    case Status::Rejected: {
      const Finding& cause = *std::ranges::find(result.findings, Status::Rejected, engine::statusOf);
      return fmt::format("CUDA refused {} with \"{}\"", isLaunchRule(cause.kind) ? "a launch" : "a call",
                         cuda::errorWording(cause.cudaError));
    }
    case Status::Fault: return headlineOfFault(result, *run.ending);
    case Status::Timeout: return "The program did not finish";
    case Status::WrongResult:
      return std::ranges::find(result.findings, Status::WrongResult, engine::statusOf)->kind ==
                     FindingKind::ProgramFailed
                 ? "The program ran, and says that it failed"
                 : "The program ran, but printed something else";
    case Status::Hazard: return "The program has a bug, even if its output can come out right";
    case Status::Partial:
      if (run.ending->limit != Ending::Limit::None) return "The program did not finish, and was ended at a limit";
      if (endedByItself(run) && mayFailOfConfinement(*run.ending))
        return "The program failed, perhaps only because it was confined";
      if (run.record.unlistedErrors != 0) return "The program has more errors than launchlab can judge";
      if (endedByItself(run) && run.record.launchesNeverRun != 0)
        return "What was simulated showed no error, but some launches never ran";
      return run.record.gaveWork() ? "What was simulated showed no error, but the program did not reach its end"
                                   : "The program ended before it launched a kernel";
    case Status::Ok: break;
  }
  if (!run.record.gaveWork()) return "The program ran to its end, and launched no kernel";
  const char* where = result.origin == engine::Origin::Gpu ? "the GPU" : "the simulator";
  if (run.outputMatches.value_or(false))
    return fmt::format("The program ran on {}, and printed what was expected", where);
  return fmt::format("The program ran on {}, and {}", where, passed ? "says that it passed" : "exited with status 0");
}

std::string summaryOfRun(const ProgramRun& run) {
  const DeviceRecord& record = run.record;
  const Ending& ending = *run.ending;
  uint64_t launches = 0;
  for (const ProgramLaunch& launch : record.launches) launches += launch.count;
  const std::string after = "after " + countedAs(launches, "launch", "launches");
  std::vector<std::string> sentences;
  if (!endedByItself(run))
    sentences.push_back(fmt::format("launchlab ended it {}.", after));
  else if (ending.signal != 0)
    sentences.push_back(fmt::format("Signal {} ended it {}.", ending.signal, after));
  else
    sentences.push_back(fmt::format("It exited with status {} {}.", ending.exitStatus, after));
  if (!record.observed.leftOut.empty()) sentences.push_back(record.observed.leftOut);
  if (endedByItself(run) && record.launchesNeverRun != 0)
    sentences.push_back(
        fmt::format("It left {} queued and unchecked.", countedAs(record.launchesNeverRun, "launch", "launches")));
  if (record.launchesReused != 0)
    sentences.push_back(fmt::format("{} of them repeated an earlier one exactly, and took its results.",
                                    withCommas(record.launchesReused)));
  if (record.readEstimatedTimes) sentences.emplace_back("The event times that it read are estimates.");
  if (record.unlistedSteps != 0)
    sentences.push_back(fmt::format("The list of steps leaves out {}.", counted(record.unlistedSteps, "call")));
  if (record.unlistedFindings != 0)
    sentences.push_back(fmt::format("The list of findings leaves out {}, with {} among them.",
                                    withCommas(record.unlistedFindings),
                                    record.unlistedErrors != 0 ? counted(record.unlistedErrors, "error") : "no error"));
  if (!ending.refusals.empty())
    sentences.push_back(fmt::format("Confinement did not let it {}; --trust would.", joined(ending.refusals, ", or ")));
  sentences.insert(sentences.end(), run.build.notes.begin(), run.build.notes.end());
  return joined(sentences, " ");
}

}  // namespace

bool endedByItself(const ProgramRun& run) {
  if (!run.ending || run.ending->limit != Ending::Limit::None) return false;
  // The work that a crash leaves queued is still run, and may be cut short.
  return run.ending->signal != 0 || (run.record.unsupported.empty() && run.record.observed.leftOut.empty());
}

engine::Result judgeProgram(const ProgramRun& run, const cuda::Device& device, bool checks,
                            const std::optional<Finding>& outputDifference) {
  const DeviceRecord& record = run.record;
  const Ending& ending = *run.ending;
  const bool onGpu = device.venue() == cuda::Venue::Gpu;
  engine::Result result{.origin = onGpu ? engine::Origin::Gpu : engine::Origin::Simulator,
                        .device = device,
                        .findings = record.observed.findings,
                        .cudaError = record.firstError.empty() ? cuda::cuda_error::success : record.firstError,
                        .runRequested = true};
  result.execution.observed = record.observed;
  result.execution.printed = record.printed;
  result.checks = record.observed.leftOut.empty() ? engine::Checks::All : engine::Checks::Spread;
  result.checksNote = record.observed.leftOut;
  if (onGpu || !checks) result.checks = checks ? engine::Checks::None : engine::Checks::Off;
  addLaunches(result, record, device);

  // What it was expected to print may well say FAIL.
  const std::optional<StatedVerdict> stated =
      run.outputMatches.value_or(false) ? std::nullopt : statedVerdict(ending.output);
  if (const auto own = endedByItself(run) ? findingOfEnding(run, stated) : std::nullopt)
    result.findings.push_back(*own);
  if (outputDifference && !mayFailOfConfinement(ending)) result.findings.push_back(*outputDifference);
  const auto [reach, message] = reachOf(run);
  result.message = message;
  for (const Finding& finding : result.findings) result.status = std::min(result.status, engine::statusOf(finding));
  // An error that was found stands, whatever ended the run afterwards.
  if (result.status == Status::Ok || (reach != Status::Unsupported && reach < result.status)) result.status = reach;
  if (ending.limit != Ending::Limit::None && ending.limit != Ending::Limit::Stopped)
    result.findings.push_back(limitFinding(run));
  result.findings.insert(result.findings.end(), run.build.findings.begin(), run.build.findings.end());
  settleSuspicions(result.findings, record.suspicions);
  const bool hasOverrun = hasKind(result.findings, FindingKind::HostOverrun) ||
                          (!onGpu && hasKind(result.findings, FindingKind::OutOfBounds));
  if (hasOverrun && record.firstError.empty()) result.cudaError.reset();

  const bool passed = result.status == Status::Ok && run.outputMatches.value_or(stated && stated->passed);
  result.program = {headlineOfRun(result, run, passed), summaryOfRun(run), ending.output + ending.errorOutput, passed};
  return result;
}

}  // namespace launchlab::program
