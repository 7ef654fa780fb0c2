#include "core/report/verdict.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/cuda/launch/cuda_error.h"
#include "core/engine/run/interpret.h"

namespace launchlab::report {
namespace {

std::string refusedStep(const engine::Result& result) {
  const auto first = std::ranges::find_if(
      result.findings, [](const Finding& finding) { return finding.isError() && !finding.cudaError.empty(); });
  if (first == result.findings.end() || first->buffer.empty()) return "launch";
  return first->kind == FindingKind::DeviceMemory ? "allocation" : "upload";
}

std::string rejection(const engine::Result& result) {
  if (!result.cudaError) return "The program will crash in an upload, before CUDA refuses what follows";
  const std::string wording = cuda::errorWording(*result.cudaError);
  if (result.origin == engine::Origin::Prediction)
    return fmt::format("This {} will fail with \"{}\"", refusedStep(result), wording);
  return fmt::format("The GPU refused the {} with \"{}\"{}", refusedStep(result), wording,
                     result.cudaError == result.predictedError ? ", as predicted" : "");
}

std::string wrongOutput(const engine::Result& result) {
  const auto anyFails = [&](bool independent) {
    return std::ranges::any_of(result.execution.outputs, [&](const engine::OutputReport& output) {
      return output.isIndependent == independent && !output.comparison.passed();
    });
  };
  if (result.gridFallsShort) return "was not all written";
  return anyFails(false) && !anyFails(true) && !result.baseline.empty() && result.reference != engine::Reference::None
             ? "differs from " + result.baseline
             : "is wrong";
}

std::string agreement(const engine::Result& result) {
  if (result.reference == engine::Reference::None) return "; the output was not verified";
  const char* part = result.verified == engine::Verified::Full ? "the output" : "the part that was checked";
  return fmt::format(", and {} is {}", part,
                     result.reference == engine::Reference::Baseline ? "the same as " + result.baseline : "right");
}

std::string describeChecks(const engine::Result& result) {
  if (result.checks == engine::Checks::Off) return "The checks for races and unwritten reads were off.";
  if (result.origin != engine::Origin::Gpu || result.status == engine::Status::Rejected) return {};
  if (result.checks == engine::Checks::Pending) return "The simulator is still checking it for races and overruns.";
  if (result.checks == engine::Checks::All) return "The simulator checked every block beside it.";
  return std::string(
      trimmed((result.checks == engine::Checks::Spread ? "The simulator checked a spread of the blocks beside it. "
                                                       : "The simulator did not check it. ") +
              result.checksNote));
}

std::string plainHeadline(const engine::Result& result) {
  const std::string where = result.origin == engine::Origin::Simulator ? "on the simulator" : "on the GPU";
  switch (result.status) {
    case engine::Status::Invalid: return "The experiment cannot be used as it is";
    case engine::Status::Unsupported:
      return result.runRequested ? "This cannot be run here" : "This cannot be checked here";
    case engine::Status::Stopped: return "Stopped";
    case engine::Status::Rejected: return rejection(result);
    case engine::Status::Fault:
      if (result.origin == engine::Origin::Prediction)
        return hasKind(result.findings, FindingKind::HostOverrun)
                   ? "The program will crash in an upload, with no CUDA error"
                   : "The kernel is given host memory, and will fault";
      if (result.origin == engine::Origin::Simulator && !result.cudaError)
        return "The kernel goes out of bounds, which a GPU may not notice";
      if (result.cudaError == cuda::cuda_error::success)
        return hasKind(result.findings, FindingKind::OutOfBounds)
                   ? "The kernel goes out of bounds, which the GPU did not notice"
                   : "The kernel has a fault that the GPU did not notice";
      return fmt::format("The kernel faulted {}: \"{}\"", where, cuda::errorWording(result.cudaError.value_or("")));
    case engine::Status::Timeout: return "The kernel did not finish";
    case engine::Status::WrongResult: return "It ran with no CUDA error, but the output " + wrongOutput(result);
    case engine::Status::Hazard: return "The kernel has a bug, even if its output can come out right";
    case engine::Status::Partial:
      if (result.restsOnGuess) return "Something went wrong, but it may come from launchlab's guesses";
      return "The blocks that were simulated showed no error; the output was not verified";
    case engine::Status::Ok: break;
  }
  if (result.origin == engine::Origin::Prediction) return "This will launch";
  return "It ran " + where + agreement(result);
}

std::string describeComparison(const engine::Result& result) {
  if (result.status < engine::Status::WrongResult || result.status == engine::Status::Partial ||
      !result.execution.observed.leftOut.empty())
    return {};
  if (result.verified == engine::Verified::None) {
    if (hasKind(result.findings, FindingKind::Baseline)) return "Nothing was compared: the baseline cannot be trusted.";
    if (hasKind(result.findings, FindingKind::ConstantReference) ||
        hasKind(result.findings, FindingKind::NoisyReference))
      return "Nothing was verified: agreeing with this baseline shows nothing.";
    return result.baseline.empty()
               ? "Nothing was compared: no right answer was given for any output."
               : "Nothing was compared: no right answer is known. Other settings will be compared with these.";
  }
  uint64_t right = 0;
  uint64_t checked = 0;
  std::vector<std::string> sources;
  std::string subset;
  for (const engine::OutputReport& output : result.execution.outputs) {
    if (!engine::wasCompared(output)) continue;
    right += output.comparison.right;
    checked += experiment::elementCount(output.shape) - output.comparison.unchecked;
    if (const std::string source = engine::referenceOf(output, result);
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

std::string headline(const engine::Result& result) {
  if (result.program) return result.program->headline;
  if (result.status < engine::Status::Rejected) return plainHeadline(result);
  std::vector<std::string> qualifiers;
  if (!result.smallerSize.empty()) qualifiers.emplace_back("at a smaller size");
  if (result.checks == engine::Checks::Off && result.origin != engine::Origin::Prediction)
    qualifiers.emplace_back("with checks off");
  if (hasKind(result.findings, FindingKind::Guessed) && !result.restsOnGuess)
    qualifiers.emplace_back("with guessed values");
  if (!result.waived.empty()) qualifiers.push_back(counted(result.waived.size(), "finding") + " waived");
  return plainHeadline(result) + (qualifiers.empty() ? "" : " (" + joined(qualifiers, "; ") + ")");
}

Tone toneOf(const engine::Result& result) {
  if (engine::exitCodeOf(result.status) == engine::exitCodeOf(engine::Status::Partial))
    return result.restsOnGuess ? Tone::Warning : Tone::Unknown;
  if (result.status != engine::Status::Ok) return Tone::Bad;
  if (!result.findings.empty() && result.findings[0].severity == Severity::Warning) return Tone::Warning;
  if (result.checks == engine::Checks::Pending) return Tone::Pending;
  if (result.program && result.program->passedItsCheck) return Tone::Right;
  if (result.reference == engine::Reference::None) return Tone::Neutral;
  return result.reference == engine::Reference::Independent ? Tone::Right : Tone::Same;
}

std::string verificationSummary(const engine::Result& result) {
  if (result.program) return std::string(trimmed(result.program->summary + " " + describeChecks(result)));
  if (result.origin == engine::Origin::Prediction || result.status < engine::Status::Rejected) return {};
  std::vector<std::string> sentences{describeComparison(result), describeChecks(result)};
  if (!result.smallerSize.empty())
    sentences.push_back(fmt::format("It ran with {}; the launch was judged at the full size.", result.smallerSize));
  std::erase(sentences, "");
  return joined(sentences, " ");
}

std::string describeTiming(const engine::Timing& timing) {
  const experiment::Spread& spread = timing.spread;
  return fmt::format("{}{} (middle half {} to {}, {}, {} cache{}{})", formatTime(spread.median),
                     timing.launches > 1 ? fmt::format(" for each of {} launches", withCommas(timing.launches)) : "",
                     formatTime(spread.lowerQuartile), formatTime(spread.upperQuartile),
                     counted(spread.count, "sample"), timing.cache == engine::CacheState::Warm ? "warm" : "cold",
                     timing.throttled ? ", clock throttled" : "", timing.gated ? "" : ", launch latency included");
}

std::string describeEstimate(const engine::Estimate& estimate, experiment::ProblemSize size) {
  return fmt::format(
      "{}{} at the {} size (an estimate; limited by {})", formatTime(estimate.microseconds),
      estimate.launches > 1 ? fmt::format(" for each of {} launches", withCommas(estimate.launches)) : "",
      size == experiment::ProblemSize::Full ? "full" : "simulator's smaller", estimate.bottleneck);
}

std::string describeOccupancy(const experiment::CheckedLaunch& launch) {
  const cuda::Occupancy& occupancy = launch.occupancy;
  if (occupancy.blocksPerSm == 0) return "no block fits on an SM";
  return fmt::format("{} per SM, {:.0f}% occupancy{}, limited by {}", counted(occupancy.blocksPerSm, "block"),
                     occupancy.fraction * 100, launch.facts.registersEstimated ? " (estimated)" : "",
                     joined(occupancy.limitedBy(), " and "));
}

std::string placeOf(const Finding& finding) {
  if (!finding.line) return {};
  return fmt::format("{}:{}", std::filesystem::path(finding.file).filename().string(), *finding.line);
}

std::string whereItHappened(const Finding& finding, const engine::Result& result) {
  if (finding.line || result.launches.size() < 2) return placeOf(finding);
  for (const experiment::CheckedLaunch& launch : result.launches)
    if (finding.launch == launch.index) return launch.kernel;
  return {};
}

}  // namespace launchlab::report
