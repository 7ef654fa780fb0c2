#include "core/report/verdict.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/cuda/launch/cuda_error.h"
#include "core/engine/run/interpret.h"

namespace launchlab {
namespace {

std::string refusedStep(const Result& result) {
  const auto first = std::find_if(result.findings.begin(), result.findings.end(), [](const Finding& finding) {
    return finding.isError() && !finding.cudaError.empty();
  });
  if (first == result.findings.end() || first->buffer.empty()) return "launch";
  return first->kind == FindingKind::DeviceMemory ? "allocation" : "upload";
}

std::string rejection(const Result& result) {
  if (!result.cudaError) return "The program will crash in an upload, before CUDA refuses what follows";
  const std::string wording = errorWording(*result.cudaError);
  if (result.origin == Origin::Prediction)
    return fmt::format("This {} will fail with \"{}\"", refusedStep(result), wording);
  return fmt::format("The GPU refused the {} with \"{}\"{}", refusedStep(result), wording,
                     result.cudaError == result.predictedError ? ", as predicted" : "");
}

std::string wrongOutput(const Result& result) {
  const auto anyFails = [&](bool independent) {
    return std::ranges::any_of(result.execution.outputs, [&](const OutputReport& output) {
      return output.isIndependent == independent && !output.comparison.passed();
    });
  };
  if (result.gridFallsShort) return "was not all written";
  return anyFails(false) && !anyFails(true) && !result.baseline.empty() && result.reference != Reference::None
             ? "differs from " + result.baseline
             : "is wrong";
}

std::string agreement(const Result& result) {
  if (result.reference == Reference::None) return "; the output was not verified";
  const char* part = result.verified == Verified::Full ? "the output" : "the part that was checked";
  return fmt::format(", and {} is {}", part,
                     result.reference == Reference::Baseline ? "the same as " + result.baseline : "right");
}

std::string describeChecks(const Result& result) {
  if (result.checks == Checks::Off) return "The checks for races and unwritten reads were off.";
  if (result.origin != Origin::Gpu || result.status == Status::Rejected) return {};
  if (result.checks == Checks::Pending) return "The simulator is still checking it for races and overruns.";
  if (result.checks == Checks::All) return "The simulator checked every block beside it.";
  return std::string(
      trimmed((result.checks == Checks::Spread ? "The simulator checked a spread of the blocks beside it. "
                                               : "The simulator did not check it. ") +
              result.checksNote));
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
        return hasKind(result.findings, FindingKind::HostOverrun)
                   ? "The program will crash in an upload, with no CUDA error"
                   : "The kernel is given host memory, and will fault";
      if (result.origin == Origin::Simulator && !result.cudaError)
        return "The kernel goes out of bounds, which a GPU may not notice";
      if (result.cudaError == cuda_error::success)
        return hasKind(result.findings, FindingKind::OutOfBounds)
                   ? "The kernel goes out of bounds, which the GPU did not notice"
                   : "The kernel has a fault that the GPU did not notice";
      return fmt::format("The kernel faulted {}: \"{}\"", where, errorWording(result.cudaError.value_or("")));
    case Status::Timeout: return "The kernel did not finish";
    case Status::WrongResult: return "It ran with no CUDA error, but the output " + wrongOutput(result);
    case Status::Hazard: return "The kernel has a bug, even if its output can come out right";
    case Status::Partial:
      if (result.restsOnGuess) return "Something went wrong, but it may come from launchlab's guesses";
      return "The blocks that were simulated showed no error; the output was not verified";
    case Status::Ok: break;
  }
  if (result.origin == Origin::Prediction) return "This will launch";
  return "It ran " + where + agreement(result);
}

std::string describeComparison(const Result& result) {
  if (result.status < Status::WrongResult || result.status == Status::Partial ||
      !result.execution.observed.leftOut.empty())
    return {};
  if (result.verified == Verified::None) {
    if (hasKind(result.findings, FindingKind::Baseline)) return "Nothing was compared: the baseline cannot be trusted.";
    if (hasKind(result.findings, FindingKind::ConstantReference) ||
        hasKind(result.findings, FindingKind::NoisyReference))
      return "Nothing was verified: agreeing with this baseline shows nothing.";
    return result.baseline.empty() ? "Nothing was compared: no buffer has an 'expect'."
                                   : "Nothing was compared: this configuration is its own baseline.";
  }
  uint64_t right = 0;
  uint64_t checked = 0;
  std::vector<std::string> sources;
  std::string subset;
  for (const OutputReport& output : result.execution.outputs) {
    if (!wasCompared(output)) continue;
    right += output.comparison.right;
    checked += elementCount(output.shape) - output.comparison.unchecked;
    if (const std::string source = referenceOf(output, result);
        sources.size() < 3 && std::ranges::count(sources, source) == 0)
      sources.push_back(source);
    if (!output.subset.empty() && output.comparison.unchecked != 0)
      subset = fmt::format(" Checked: {}.", output.subset);
  }
  return fmt::format("{} of {} {} {}.{}", withCommas(right), counted(checked, "element"),
                     checked == 1 ? "matches" : "match",
                     sources.size() <= 2 ? joined(sources, " and ") : "the expected files", subset);
}

}  // namespace

std::string headline(const Result& result) {
  if (result.status < Status::Rejected) return plainHeadline(result);
  std::vector<std::string> qualifiers;
  if (!result.smallerSize.empty()) qualifiers.emplace_back("at a smaller size");
  if (result.checks == Checks::Off && result.origin != Origin::Prediction) qualifiers.emplace_back("with checks off");
  if (hasKind(result.findings, FindingKind::Guessed) && !result.restsOnGuess)
    qualifiers.emplace_back("with guessed values");
  if (!result.waived.empty()) qualifiers.push_back(counted(result.waived.size(), "finding") + " waived");
  return plainHeadline(result) + (qualifiers.empty() ? "" : " (" + joined(qualifiers, "; ") + ")");
}

Tone toneOf(const Result& result) {
  if (exitCodeOf(result.status) == exitCodeOf(Status::Partial))
    return result.restsOnGuess ? Tone::Warning : Tone::Unknown;
  if (result.status != Status::Ok) return Tone::Bad;
  if (!result.findings.empty() && result.findings[0].severity == Severity::Warning) return Tone::Warning;
  if (result.checks == Checks::Pending) return Tone::Pending;
  if (result.reference == Reference::None) return Tone::Neutral;
  return result.reference == Reference::Independent ? Tone::Right : Tone::Same;
}

std::string verificationSummary(const Result& result) {
  if (result.origin == Origin::Prediction || result.status < Status::Rejected) return {};
  std::vector<std::string> sentences{describeComparison(result), describeChecks(result)};
  if (!result.smallerSize.empty())
    sentences.push_back(fmt::format("It ran with {}; the launch was judged at the full size.", result.smallerSize));
  std::erase(sentences, "");
  return joined(sentences, " ");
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
