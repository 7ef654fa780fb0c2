#include "core/engine/run/result.h"

#include <algorithm>
#include <array>

#include "core/base/error.h"

namespace launchlab::engine {

const char* nameOf(Status status) {
  constexpr std::array names{"invalid", "unsupported",  "stopped", "rejected", "fault",
                             "timeout", "wrong-result", "hazard",  "partial",  "ok"};
  return names.at(static_cast<size_t>(status));
}

int exitCodeOf(Status status) {
  switch (status) {
    case Status::Ok: return 0;
    case Status::Invalid: return 2;
    case Status::Unsupported:
    case Status::Partial:
    case Status::Stopped: return 3;
    default: return 1;
  }
}

const char* nameOf(Verified verified) { return std::array{"none", "subset", "full"}.at(static_cast<size_t>(verified)); }

const char* nameOf(Reference reference) {
  return std::array{"none", "baseline", "independent"}.at(static_cast<size_t>(reference));
}

const char* nameOf(Checks checks) {
  return std::array{"off", "pending", "none", "spread", "all"}.at(static_cast<size_t>(checks));
}

const Profile* Result::profileOf(int launch) const {
  if (const auto found = std::ranges::find(profilesBesideGpu, launch, &Profile::launch);
      found != profilesBesideGpu.end())
    return &*found;
  const auto estimate = execution.estimates.find(launch);
  return estimate != execution.estimates.end() ? &estimate->second.profile : nullptr;
}

std::optional<double> Result::measuredMicroseconds(int launch) const {
  const auto timing = execution.timings.find(launch);
  return timing != execution.timings.end() ? std::optional(timing->second.spread.median) : std::nullopt;
}

Status statusOf(const Finding& finding) {
  const FindingKind kind = finding.kind;
  if (!finding.isError()) return Status::Ok;
  if (kind == FindingKind::Timeout) return Status::Timeout;
  using enum FindingKind;
  if (kind == RemovedCall) return Status::Invalid;
  if (isFault(kind) || isOneOf(kind, {HostPointer, SharedSize})) return Status::Fault;
  if (kind == UseAfterFree && finding.thread) return Status::Fault;
  if (isOfOutput(kind) || kind == ProgramFailed) return Status::WrongResult;
  if (finding.thread || isOneOf(kind, {MissingWait, StreamRace, LostPrintf, MemsetValue})) return Status::Hazard;
  if (finding.cudaError.empty() && isOneOf(kind, {CopySize, Pitch, UninitializedRead})) return Status::Hazard;
  return finding.cudaError.empty() ? Status::Fault : Status::Rejected;
}

Result predictedResult(experiment::Check check, const cuda::Device& device) {
  Result result{.device = device,
                .findings = std::move(check.findings),
                .launches = std::move(check.launches),
                .cudaError = check.cudaError,
                .predictedError = check.cudaError};
  for (const Finding& finding : result.findings)
    if (finding.isError())
      result.status = std::min(result.status, finding.cudaError.empty() ? Status::Fault : Status::Rejected);
  return result;
}

Result resultOfFailedCompile(const cuda::Program& program, const cuda::Device& device) {
  return {.status = Status::Invalid,
          .message = program.failure,
          .device = device,
          .findings = experiment::findingsOfFailedCompile(program)};
}

Result resultOfException() {
  try {
    throw;
  } catch (const InputError& error) {
    return {Status::Invalid, error.what()};
  } catch (const UnsupportedError& error) {
    return {Status::Unsupported, error.what()};
  } catch (const std::bad_alloc&) {
    return {Status::Unsupported, "This machine does not have enough memory for these buffers."};
  } catch (const std::exception& error) {
    return {Status::Unsupported, std::string("launchlab failed, through no fault of the kernel: ") + error.what()};
  }
}

}  // namespace launchlab::engine
