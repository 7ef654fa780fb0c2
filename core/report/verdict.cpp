#include "core/report/verdict.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/launch/cuda_error.h"

namespace launchlab {
namespace {

std::string refusedStep(const Result& result) {
  const auto first = std::find_if(result.findings.begin(), result.findings.end(), [](const Finding& finding) {
    return finding.isError() && !finding.cudaError.empty();
  });
  if (first == result.findings.end() || first->buffer.empty()) return "launch";
  return first->kind == "device-memory" ? "allocation" : "upload";
}

std::string rejection(const Result& result) {
  if (!result.cudaError) return "The program will crash in an upload, before CUDA refuses what follows";
  const std::string wording = errorWording(*result.cudaError);
  if (result.origin == Origin::Prediction)
    return fmt::format("This {} will fail with \"{}\"", refusedStep(result), wording);
  return fmt::format("The GPU refused the {} with \"{}\"{}", refusedStep(result), wording,
                     result.cudaError == result.predictedError ? ", as predicted" : "");
}

std::string plainHeadline(const Result& result) {
  const std::string where = result.origin == Origin::Simulator ? "on the simulator" : "on the GPU";
  switch (result.status) {
    case Status::Invalid: return "The experiment cannot be used as it is";
    case Status::Unsupported: return result.runRequested ? "This cannot be run here" : "This cannot be checked here";
    case Status::Stopped: return "Stopped";
    case Status::Rejected: return rejection(result);
    case Status::Fault:
      if (result.origin == Origin::Prediction)
        return hasKind(result.findings, "host-overrun") ? "The program will crash in an upload, with no CUDA error"
                                                        : "The kernel is given host memory, and will fault";
      if (result.origin == Origin::Simulator && !result.cudaError)
        return "The kernel goes out of bounds, which a GPU may not notice";
      return fmt::format("The kernel faulted {}: \"{}\"", where, errorWording(result.cudaError.value_or("")));
    case Status::Timeout: return "The kernel did not finish";
    case Status::WrongResult: return "It ran with no CUDA error, but the output is wrong";
    case Status::Hazard: return "The kernel has a bug, even if its output can come out right";
    case Status::Partial: return "The blocks that were simulated showed no error; the output was not verified";
    case Status::Ok: break;
  }
  if (result.origin == Origin::Prediction) return "This will launch";
  if (result.verified == Verified::None) return "It ran " + where + "; the output was not verified";
  return result.verified == Verified::Full ? "It ran " + where + ", and the output is right"
                                           : "It ran " + where + ", and the part that was checked is right";
}

}  // namespace

std::string headline(const Result& result) {
  const bool isVerdict = result.status >= Status::Rejected;
  return plainHeadline(result) + (isVerdict && hasKind(result.findings, "guessed") ? " (with guessed values)" : "");
}

std::string verificationSummary(const Result& result) {
  if (result.origin == Origin::Prediction || result.status < Status::WrongResult || result.status == Status::Partial ||
      !result.execution.observed.leftOut.empty())
    return {};
  if (result.verified == Verified::None && hasKind(result.findings, "baseline"))
    return "Nothing was compared: the baseline cannot be trusted.";
  if (result.verified == Verified::None)
    return "Nothing was compared: no buffer has an 'expect', or this configuration is its own baseline.";
  uint64_t right = 0;
  uint64_t checked = 0;
  std::vector<std::string> sources;
  std::string subset;
  for (const OutputReport& output : result.execution.outputs) {
    right += output.comparison.right;
    checked += elementCount(output.shape) - output.comparison.unchecked;
    if (std::count(sources.begin(), sources.end(), output.against) == 0) sources.push_back(output.against);
    if (!output.subset.empty()) subset = fmt::format(" Checked: {}.", output.subset);
  }
  return fmt::format("{} of {} {} {}.{}", withCommas(right), counted(checked, "element"),
                     checked == 1 ? "matches" : "match",
                     sources.size() <= 2 ? joined(sources, " and ") : "the expected files", subset);
}

std::string describeTiming(const Timing& timing) {
  const Spread& spread = timing.spread;
  return fmt::format("{}{} (middle half {} to {}, {}, {} cache{}{})", formatTime(spread.median),
                     timing.launches > 1 ? fmt::format(" for each of {} launches", withCommas(timing.launches)) : "",
                     formatTime(spread.lowerQuartile), formatTime(spread.upperQuartile),
                     counted(spread.count, "sample"), timing.cache == CacheState::Warm ? "warm" : "cold",
                     timing.throttled ? ", clock throttled" : "", timing.gated ? "" : ", launch latency included");
}

std::string describeEstimate(const Estimate& estimate, ProblemSize size) {
  return fmt::format(
      "{}{} at the {} size (an estimate; limited by {})", formatTime(estimate.microseconds),
      estimate.launches > 1 ? fmt::format(" for each of {} launches", withCommas(estimate.launches)) : "",
      size == ProblemSize::Full ? "full" : "simulator's smaller", estimate.bottleneck);
}

std::string describeOccupancy(const CheckedLaunch& launch) {
  const Occupancy& occupancy = launch.occupancy;
  if (occupancy.blocksPerSm == 0) return "no block fits on an SM";
  return fmt::format("{} per SM, {:.0f}% occupancy{}, limited by {}", counted(occupancy.blocksPerSm, "block"),
                     occupancy.fraction * 100, launch.facts.registersEstimated ? " (estimated)" : "",
                     joined(occupancy.limitedBy(), " and "));
}

std::string placeOf(const Finding& finding) {
  if (!finding.line) return {};
  return fmt::format("{}:{}", std::filesystem::path(finding.file).filename().string(), *finding.line);
}

std::string whereItHappened(const Finding& finding, const Result& result) {
  if (finding.line || result.launches.size() < 2) return placeOf(finding);
  for (const CheckedLaunch& launch : result.launches)
    if (finding.launch == launch.index) return launch.kernel;
  return {};
}

}  // namespace launchlab
