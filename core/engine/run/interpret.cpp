#include "core/engine/run/interpret.h"

#include <fmt/core.h>

#include <utility>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/cuda/launch/cuda_error.h"
#include "core/engine/run/short_grid.h"
#include "core/experiment/check/check.h"

namespace launchlab::engine {
namespace {

using Stage = DeviceFailure::Stage;

/// The driver prints "file:line: function: block: [0,0,0], thread: [1,0,0] Assertion `x` failed."
void describeAssertion(Finding& finding, std::string_view printed) {
  for (const std::string_view line : split(printed, '\n')) {
    const size_t where = line.find("block: [");
    const size_t what = line.find(" Assertion `", where);
    if (what == std::string_view::npos) continue;
    const std::string_view place = line.substr(0, line.find(": "));
    finding.file = place.substr(0, place.rfind(':'));
    finding.line = parseNumber<int>(place.substr(place.rfind(':') + 1));
    finding.message = fmt::format("{} One of those that failed it was {}.", trimmed(line.substr(what)),
                                  line.substr(where, what - where));
    return;
  }
}

Finding faultFinding(const DeviceFailure& failure, const std::string& error, const experiment::Plan& plan,
                     std::string_view printed) {
  const std::string& kernel = plan.findLaunch(failure.launch.value())->kernel;
  Finding finding{.kind = FindingKind::DeviceFault,
                  .message = fmt::format("{} faulted: {}.", kernel, cuda::errorWording(error)),
                  .cudaError = error,
                  .launch = failure.launch};
  // An address far enough out can land among those of shared or local memory.
  if (error == "cudaErrorIllegalAddress" || error == "cudaErrorInvalidAddressSpace") {
    finding.kind = FindingKind::OutOfBounds;
    finding.message = fmt::format(
        "{} read or wrote memory that is not its own. Check its indices against the buffers' "
        "sizes, and its shared memory against what the launch gives it.",
        kernel);
  } else if (error == "cudaErrorMisalignedAddress") {
    finding.kind = FindingKind::Misaligned;
    finding.message =
        fmt::format("{} used an address that is not a multiple of the access's size. Check its pointer casts.", kernel);
  } else if (error == "cudaErrorAssert") {
    finding.kind = FindingKind::Assert;
    describeAssertion(finding, printed);
  } else if (error == "cudaErrorLaunchTimeout") {
    finding.kind = FindingKind::Timeout;
    finding.message = fmt::format("The display's watchdog ended {} for running too long.", kernel);
  }
  return finding;
}

Finding unforeseenRefusal(const DeviceFailure& failure, const std::string& error) {
  Finding finding{.kind = FindingKind::Refused, .cudaError = error, .launch = failure.launch, .buffer = failure.buffer};
  if (error == cuda::cuda_error::memoryAllocation) {
    finding.kind = FindingKind::DeviceMemory;
    finding.message = fmt::format("The GPU had no room for {}. The driver and other programs use some of its memory.",
                                  failure.buffer.empty() ? "the kernel's stack" : "'" + failure.buffer + "'");
  } else {
    finding.message =
        fmt::format("The GPU refused {} with \"{}\", and no rule that launchlab knows says why.",
                    failure.launch ? "the launch" : "the copy of '" + failure.buffer + "'", cuda::errorWording(error));
  }
  return finding;
}

Finding constantReference(const OutputReport& output) {
  return {.kind = FindingKind::ConstantReference,
          .severity = Severity::Warning,
          .message = fmt::format("The baseline gives one value throughout '{}', and reads what nobody set ({}), so "
                                 "agreeing with it shows nothing. Give those inputs contents.",
                                 output.buffer, output.unsetInputs),
          .buffer = output.buffer};
}

void addOutputFindings(Findings& findings, const OutputReport& output, const Result& result,
                       const experiment::Plan& plan) {
  const experiment::Comparison& comparison = output.comparison;
  const std::string checked = withCommas(experiment::elementCount(output.shape) - comparison.unchecked) +
                              (comparison.unchecked != 0 ? " checked" : "");
  const auto element = [&](uint64_t index) { return output.buffer + experiment::formatIndex(output.shape, index); };
  std::string remark =
      output.failedOnRepeat ? " The first pass was right and a repeat was not, which suggests a race." : "";
  if (output.launchAlone)
    remark = fmt::format(" That is launch {} ({}) on its own: another launch writes '{}' too, and hid it.",
                         *output.launchAlone, plan.findLaunch(*output.launchAlone)->kernel, output.buffer);
  const auto add = [&](FindingKind kind, Severity severity, uint64_t count, const std::string& message) {
    findings.push_back({.kind = kind,
                        .severity = severity,
                        .message = message + remark,
                        .value = count,
                        .launch = output.launchAlone,
                        .buffer = output.buffer});
  };
  const auto neverWritten = [&](uint64_t count) {
    return fmt::format("{} of the {} elements of '{}' were never written, from {} to {}.", withCommas(count),
                       withCommas(experiment::elementCount(output.shape)), output.buffer,
                       element(comparison.firstUnwritten), element(comparison.lastUnwritten));
  };
  if (comparison.unwritten != 0) {
    add(FindingKind::UnwrittenOutput, Severity::Error, comparison.unwritten,
        neverWritten(comparison.unwritten) + (comparison.unwrittenField.empty()
                                                  ? ""
                                                  : fmt::format(" Of the first, other fields were written, but not {}.",
                                                                comparison.unwrittenField.substr(1))));
    if (const experiment::LaunchPlan* launch = launchWithAThreadForEachWritten(output, plan))
      findings.back().message += asksIfGridIsTooSmall(*launch, output);
  }
  if (comparison.unwritten == 0 && !comparison.map.unwritten.empty()) {
    const uint64_t left = comparison.map.unwritten.count();
    add(FindingKind::UnwrittenOutput, Severity::Warning, left,
        neverWritten(left) + " That may be meant, as at a stencil's border or in spare room.");
  }
  if (const auto& first = comparison.firstWrong)
    add(FindingKind::Mismatch, Severity::Error, comparison.wrong,
        fmt::format("{} of the {} elements of '{}' differ from {}. The first is {}: {} instead of {}.",
                    withCommas(comparison.wrong), checked, output.buffer, referenceOf(output, result),
                    element(first->index) + first->field, first->gotText, first->wantText));
  if (!output.unsetInputs.empty() && comparison.passed()) findings.push_back(constantReference(output));
  if (output.isMostlyNoise && comparison.passed())
    add(FindingKind::NoisyReference, Severity::Warning, comparison.right,
        fmt::format("The values of '{}' cancel to about their own rounding errors, so agreeing with the baseline shows "
                    "nothing. Use inputs that do not cancel, or give atol a number.",
                    output.buffer));
  if (comparison.expectedAllNan)
    add(FindingKind::NanReference, Severity::Warning, experiment::elementCount(output.shape),
        fmt::format("Every expected element of '{}' is NaN, so matching it proves little.", output.buffer));
}

void weighComparisons(Result& result, const experiment::Plan& plan) {
  size_t whole = 0;
  result.reference = Reference::None;
  for (const OutputReport& output : result.execution.outputs) {
    if (!wasCompared(output)) continue;
    whole += output.comparison.unchecked == 0 ? 1 : 0;
    if (result.reference != Reference::Baseline)
      result.reference = output.isIndependent ? Reference::Independent : Reference::Baseline;
  }
  result.verified = whole >= plan.comparedBuffers().size() ? Verified::Full : Verified::Subset;
  if (result.reference == Reference::None) result.verified = Verified::None;
}

std::string realError(const Execution& execution, const std::optional<std::string>& predicted) {
  if (!execution.failure) return cuda::cuda_error::success;
  const std::string error = cuda::runtimeErrorFor(execution.failure->driverError);
  // Runtime 12 renames the driver's answer when the launch's shape is at fault.
  const bool renamed = execution.failure->stage == Stage::Launch && error == cuda::cuda_error::invalidValue &&
                       predicted == cuda::cuda_error::invalidConfiguration;
  return renamed ? *predicted : error;
}

void takeGpusAnswer(Result& result, const Execution& execution, const experiment::Plan& plan) {
  const std::string error = realError(execution, result.predictedError);
  const bool refusalPredicted = result.status == Status::Rejected;
  const bool faulted = execution.failure && execution.failure->stage == Stage::Kernel;
  Findings& findings = result.findings;
  result.origin = Origin::Gpu;
  result.cudaError = error;
  result.status = Status::Ok;

  if (faulted) {
    findings.insert(findings.begin(), faultFinding(*execution.failure, error, plan, execution.printed));
    result.status = findings.front().kind == FindingKind::Timeout ? Status::Timeout : Status::Fault;
  } else if (execution.failure) {
    if (!refusalPredicted) findings.insert(findings.begin(), unforeseenRefusal(*execution.failure, error));
    result.status = Status::Rejected;
  } else {
    // The GPU has the last word.
    for (Finding& finding : findings) finding.severity = std::max(finding.severity, Severity::Warning);
  }
  if (refusalPredicted && !faulted && error != result.predictedError)
    findings.push_back(
        {FindingKind::Prediction, Severity::Warning,
         fmt::format("launchlab predicted {}, but the GPU answered {}.", result.predictedError.value(), error)});
}

void takeObservedFindings(Result& result, Execution& execution, const experiment::Plan& plan) {
  result.waived = experiment::takeWaived(execution.observed.findings, plan.waivers);
  for (Finding& finding : std::exchange(execution.observed.findings, {})) {
    if (finding.kind == FindingKind::ShortGrid && hasKind(result.findings, FindingKind::GridRoundedDown)) continue;
    result.status = std::min(result.status, statusOf(finding));
    result.findings.push_back(std::move(finding));
  }
}

void takeSimulatorsAnswer(Result& result, Execution& execution, const experiment::Plan& plan) {
  result.origin = Origin::Simulator;
  result.message = execution.observed.leftOut;
  if (!result.message.empty()) result.status = Status::Partial;
  takeObservedFindings(result, execution, plan);
  result.cudaError = realError(execution, result.predictedError);
  // A GPU may not notice an overrun, and would never end a hang.
  if (hasKind(result.findings, FindingKind::OutOfBounds) || hasKind(result.findings, FindingKind::Timeout))
    result.cudaError.reset();
  if (execution.failure && execution.failure->stage != Stage::Kernel) result.status = Status::Rejected;
}

/// The least severe go, once the status has been settled by them all.
void keepFirstFindings(Findings& findings) {
  constexpr size_t mostFindings = 1000;
  if (findings.size() <= mostFindings) return;
  findings[mostFindings - 1].message += fmt::format(" Of {} findings, only the first {} are listed.",
                                                    withCommas(findings.size()), withCommas(mostFindings));
  findings.resize(mostFindings);
}

Finding unusableBaseline(const std::string& problem) {
  return {FindingKind::Baseline, Severity::Warning,
          fmt::format("Outputs were not compared with the baseline, because {}. Save a configuration that works, or "
                      "set [baseline] to one.",
                      problem)};
}

}  // namespace

bool wasCompared(const OutputReport& output) {
  const experiment::Comparison& comparison = output.comparison;
  if (comparison.passed() && (!output.unsetInputs.empty() || output.isMostlyNoise)) return false;
  return comparison.unchecked == 0 || comparison.right + comparison.wrong != 0;
}

std::string referenceOf(const OutputReport& output, const Result& result) {
  return output.isIndependent || result.baseline.empty() ? output.against : result.baseline;
}

void interpret(Result& result, Execution execution, const experiment::Plan& plan) {
  if (result.device->venue() == cuda::Venue::Gpu) {
    takeGpusAnswer(result, execution, plan);
    takeObservedFindings(result, execution, plan);
  } else {
    takeSimulatorsAnswer(result, execution, plan);
  }
  Findings& findings = result.findings;
  for (const OutputReport& output : execution.outputs) {
    addOutputFindings(findings, output, result, plan);
    if (!output.comparison.passed()) result.status = std::min(result.status, Status::WrongResult);
  }
  if (!execution.baselineProblem.empty()) findings.push_back(unusableBaseline(execution.baselineProblem));
  experiment::sortBySeverity(findings);
  // A short copy is only a warning, but it is the cause of the wrong output that follows it.
  if (result.status == Status::WrongResult)
    std::stable_partition(findings.begin(), findings.end(),
                          [](const Finding& finding) { return finding.kind == FindingKind::CopySize; });
  keepFirstFindings(findings);
  result.execution = std::move(execution);
  weighComparisons(result, plan);
}

void noteUnusableBaseline(Result& result, const std::string& flaw) {
  result.execution.baselineProblem = flaw;
  result.findings.insert(std::ranges::find(result.findings, Severity::Advice, &Finding::severity),
                         unusableBaseline(flaw));
}

void withdrawBaseline(Result& result, const experiment::Plan& plan, const std::string& flaw) {
  std::erase_if(result.execution.outputs, [](const OutputReport& output) { return !output.isIndependent; });
  noteUnusableBaseline(result, flaw);
  weighComparisons(result, plan);
}

}  // namespace launchlab::engine
