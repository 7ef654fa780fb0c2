#include "core/run/interpret.h"

#include <fmt/core.h>

#include <bit>
#include <utility>

#include "core/base/arithmetic.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/launch/cuda_error.h"

namespace launchlab {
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

Finding faultFinding(const DeviceFailure& failure, const std::string& error, const Plan& plan,
                     std::string_view printed) {
  const std::string& kernel = plan.findLaunch(failure.launch.value())->kernel;
  Finding finding{.kind = "device-fault",
                  .message = fmt::format("{} faulted: {}.", kernel, errorWording(error)),
                  .cudaError = error,
                  .launch = failure.launch};
  // An address far enough out can land among those of shared or local memory.
  if (error == "cudaErrorIllegalAddress" || error == "cudaErrorInvalidAddressSpace") {
    finding.kind = "out-of-bounds";
    finding.message = fmt::format(
        "{} read or wrote memory that is not its own. Check its indices against the buffers' "
        "sizes, and its shared memory against what the launch gives it.",
        kernel);
  } else if (error == "cudaErrorMisalignedAddress") {
    finding.kind = "misaligned";
    finding.message =
        fmt::format("{} used an address that is not a multiple of the access's size. Check its pointer casts.", kernel);
  } else if (error == "cudaErrorAssert") {
    finding.kind = "assert";
    describeAssertion(finding, printed);
  } else if (error == "cudaErrorLaunchTimeout") {
    finding.kind = "timeout";
    finding.message = fmt::format("The display's watchdog ended {} for running too long.", kernel);
  }
  return finding;
}

Finding unforeseenRefusal(const DeviceFailure& failure, const std::string& error) {
  Finding finding{.kind = "refused", .cudaError = error, .launch = failure.launch, .buffer = failure.buffer};
  if (error == cuda_error::memoryAllocation) {
    finding.kind = "device-memory";
    finding.message = fmt::format("The GPU had no room for {}. The driver and other programs use some of its memory.",
                                  failure.buffer.empty() ? "the kernel's stack" : "'" + failure.buffer + "'");
  } else {
    finding.message =
        fmt::format("The GPU refused {} with \"{}\", and no rule that launchlab knows says why.",
                    failure.launch ? "the launch" : "the copy of '" + failure.buffer + "'", errorWording(error));
  }
  return finding;
}

/// A grid with a thread for each element, if the launch has one dimension.
std::vector<Fix> coveringGrid(const LaunchPlan& launch, uint64_t elements) {
  LaunchConfig config = launch.config();
  if (axesUsed(config.grid) != 1 || axesUsed(config.block) != 1 || config.block[0] == 0) return {};
  config.grid[0] = ceilDiv(elements, config.block[0]);
  return {{.label = fmt::format("Use a grid of {}", withCommas(config.grid[0])),
           .code = launchAsCode(launch.kernel, config) + "(...);",
           .edits = {launchEdit(launch.index, "grid", std::to_string(config.grid[0]))},
           .launch = config}};
}

/// The commonest cause of an unwritten tail: exactly one element was written for each thread.
void suspectGrid(Finding& finding, const OutputReport& output, const Plan& plan, bool offersFix) {
  const uint64_t elements = elementCount(output.shape);
  for (const LaunchPlan& launch : plan.launches) {
    const uint64_t threads = saturatingMultiply(volume(launch.config().grid), volume(launch.config().block));
    if (threads != elements - output.comparison.unwritten) continue;
    finding.message += fmt::format(" {} has {} for {}: is its grid too small?", launch.kernel,
                                   counted(threads, "thread"), counted(elements, "element"));
    if (offersFix && output.comparison.firstUnwritten == threads) finding.fixes = coveringGrid(launch, elements);
    return;
  }
}

void addOutputFindings(Findings& findings, const OutputReport& output, const Plan& plan) {
  const Comparison& comparison = output.comparison;
  const std::string checked =
      withCommas(elementCount(output.shape) - comparison.unchecked) + (comparison.unchecked != 0 ? " checked" : "");
  const auto element = [&](uint64_t index) { return output.buffer + formatIndex(output.shape, index); };
  const auto add = [&](const char* kind, Severity severity, uint64_t count, const std::string& message) {
    findings.push_back(
        {.kind = kind,
         .severity = severity,
         .message =
             message +
             (output.failedOnRepeat ? " The first pass was right and a repeat was not, which suggests a race." : ""),
         .value = count,
         .buffer = output.buffer});
  };
  const auto neverWritten = [&](uint64_t count) {
    return fmt::format("{} of the {} elements of '{}' were never written, from {} to {}.", withCommas(count),
                       withCommas(elementCount(output.shape)), output.buffer, element(comparison.firstUnwritten),
                       element(comparison.lastUnwritten));
  };
  if (comparison.unwritten != 0) {
    add("unwritten-output", Severity::Error, comparison.unwritten,
        neverWritten(comparison.unwritten) + (comparison.unwrittenField.empty()
                                                  ? ""
                                                  : fmt::format(" Of the first, other fields were written, but not {}.",
                                                                comparison.unwrittenField.substr(1))));
    // A grid that was rounded down has a better fix of its own.
    suspectGrid(findings.back(), output, plan, !hasKind(findings, "grid-rounded-down"));
  }
  if (comparison.unwritten == 0 && !comparison.map.unwritten.empty()) {
    uint64_t left = 0;
    for (const char flags : comparison.map.unwritten.bytes) left += std::popcount(static_cast<uint8_t>(flags));
    add("unwritten-output", Severity::Warning, left,
        neverWritten(left) + " That may be meant, as at a stencil's border.");
  }
  if (const auto& first = comparison.firstWrong)
    add("mismatch", Severity::Error, comparison.wrong,
        fmt::format("{} of the {} elements of '{}' differ from {}. The first is {}: {} instead of {}.",
                    withCommas(comparison.wrong), checked, output.buffer, output.against,
                    element(first->index) + first->field, first->gotText, first->wantText));
  if (comparison.expectedAllNan)
    add("nan-reference", Severity::Warning, elementCount(output.shape),
        fmt::format("Every expected element of '{}' is NaN, so matching it proves little.", output.buffer));
}

Verified howFarVerified(const Execution& execution, const Plan& plan) {
  const auto wasCompared = [](const OutputReport& output) {
    return output.comparison.unchecked == 0 || output.comparison.right + output.comparison.wrong != 0;
  };
  if (std::none_of(execution.outputs.begin(), execution.outputs.end(), wasCompared)) return Verified::None;
  const size_t expecting = std::count_if(plan.buffers.begin(), plan.buffers.end(), [](const BufferPlan& buffer) {
    return buffer.expect.kind != Expect::Kind::Nothing;
  });
  const bool whole = std::all_of(execution.outputs.begin(), execution.outputs.end(),
                                 [](const OutputReport& output) { return output.comparison.unchecked == 0; });
  return whole && expecting == execution.outputs.size() ? Verified::Full : Verified::Subset;
}

std::string realError(const Execution& execution, const std::optional<std::string>& predicted) {
  if (!execution.failure) return cuda_error::success;
  const std::string error = runtimeErrorFor(execution.failure->driverError);
  // Runtime 12 renames the driver's answer when the launch's shape is at fault.
  const bool renamed = execution.failure->stage == Stage::Launch && error == cuda_error::invalidValue &&
                       predicted == cuda_error::invalidConfiguration;
  return renamed ? *predicted : error;
}

void takeGpusAnswer(Result& result, const Execution& execution, const Plan& plan) {
  const std::string error = realError(execution, result.predictedError);
  const bool refusalPredicted = result.status == Status::Rejected;
  const bool faulted = execution.failure && execution.failure->stage == Stage::Kernel;
  Findings& findings = result.findings;
  result.origin = Origin::Gpu;
  result.cudaError = error;
  result.status = Status::Ok;

  if (faulted) {
    findings.insert(findings.begin(), faultFinding(*execution.failure, error, plan, execution.printed));
    result.status = findings.front().kind == "timeout" ? Status::Timeout : Status::Fault;
  } else if (execution.failure) {
    if (!refusalPredicted) findings.insert(findings.begin(), unforeseenRefusal(*execution.failure, error));
    result.status = Status::Rejected;
  } else {
    // The GPU has the last word.
    for (Finding& finding : findings) finding.severity = std::max(finding.severity, Severity::Warning);
  }
  if (refusalPredicted && !faulted && error != result.predictedError)
    findings.push_back(
        {"prediction", Severity::Warning,
         fmt::format("launchlab predicted {}, but the GPU answered {}.", result.predictedError.value(), error)});
}

Status statusOf(const Finding& observed) {
  if (!observed.isError()) return Status::Ok;
  if (observed.kind == "timeout") return Status::Timeout;
  const bool faults = isOneOf(observed.kind, {"out-of-bounds", "misaligned", "assert", "device-fault"});
  return faults ? Status::Fault : Status::Hazard;
}

void takeObservedFindings(Result& result, Execution& execution, const Plan& plan) {
  for (Finding& finding : std::exchange(execution.observed.findings, {})) {
    if (finding.kind == "short-grid") {
      if (hasKind(result.findings, "grid-rounded-down")) continue;
      if (finding.launch && finding.limit)
        finding.fixes = coveringGrid(*plan.findLaunch(*finding.launch), *finding.limit);
    }
    result.status = std::min(result.status, statusOf(finding));
    result.findings.push_back(std::move(finding));
  }
}

void takeSimulatorsAnswer(Result& result, Execution& execution, const Plan& plan) {
  result.origin = Origin::Simulator;
  result.message = execution.observed.leftOut;
  if (!result.message.empty()) result.status = Status::Partial;
  takeObservedFindings(result, execution, plan);
  result.cudaError = realError(execution, result.predictedError);
  // A GPU may not notice an overrun, and would never end a hang.
  if (hasKind(result.findings, "out-of-bounds") || hasKind(result.findings, "timeout")) result.cudaError.reset();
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

}  // namespace

Finding unusableBaseline(const std::string& problem) {
  return {"baseline", Severity::Warning,
          fmt::format("Outputs were not compared with the baseline, because {}. Save a configuration that works, or "
                      "set [baseline] to one.",
                      problem)};
}

void interpret(Result& result, Execution execution, const Plan& plan) {
  if (result.device->detected()) {
    takeGpusAnswer(result, execution, plan);
    takeObservedFindings(result, execution, plan);
  } else {
    takeSimulatorsAnswer(result, execution, plan);
  }
  Findings& findings = result.findings;
  for (const OutputReport& output : execution.outputs) {
    addOutputFindings(findings, output, plan);
    if (!output.comparison.passed()) result.status = std::min(result.status, Status::WrongResult);
  }
  if (!execution.baselineProblem.empty()) findings.push_back(unusableBaseline(execution.baselineProblem));
  sortBySeverity(findings);
  // A short copy is only a warning, but it is the cause of the wrong output that follows it.
  if (result.status == Status::WrongResult)
    std::stable_partition(findings.begin(), findings.end(),
                          [](const Finding& finding) { return finding.kind == "copy-size"; });
  keepFirstFindings(findings);
  result.verified = howFarVerified(execution, plan);
  result.execution = std::move(execution);
}

}  // namespace launchlab
