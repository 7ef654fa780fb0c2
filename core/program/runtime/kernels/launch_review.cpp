#include "core/program/runtime/kernels/launch_review.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/cuda/launch/cuda_error.h"
#include "core/cuda/launch/rules.h"
#include "core/program/runtime/error_names.h"
#include "core/program/runtime/kernels/bad_pointers.h"
#include "core/program/runtime/kernels/pitch_review.h"

namespace launchlab::runtime {
namespace {

/// The driver rounds up what it maps, and keeps some for itself.
constexpr uint64_t globalSlack = 64 << 20;
constexpr uint64_t sharedSlack = 1024;
constexpr uint64_t widestElement = 16;

std::vector<Fix> sharedSizeFixes(const ListedLaunch& listed, const cuda::Device& device, uint64_t bytes) {
  cuda::LaunchOnCard fixed = listed.record.on(device);
  fixed.config.shared = bytes;
  fixed.config.optIn = fixed.sharedBytes() > device.limits.sharedPerBlock;
  if (hasError(cuda::brokenRules(fixed))) return {};
  const std::string& kernel = listed.function->shortName;
  const std::string optIn =
      fmt::format("cudaFuncSetAttribute({}, cudaFuncAttributeMaxDynamicSharedMemorySize, {});\n", kernel, bytes);
  return {{.label = fmt::format("Give it {} of shared memory", counted(bytes, "byte")),
           .code = (fixed.config.optIn ? optIn : "") + launchAsCode(kernel, fixed.config) + "(...);",
           .launch = fixed.config}};
}

/// The overruns of dynamic shared memory come marked as SharedSize. A wrong index may also be their cause.
void reviewSharedSize(Findings& findings, const ListedLaunch& listed, const cuda::Device& device, uint64_t wanted) {
  const auto first = std::ranges::find(findings, FindingKind::SharedSize, &Finding::kind);
  if (first == findings.end()) return;
  const uint64_t given = listed.record.config.shared;
  const uint64_t times = given != 0 && wanted % given == 0 ? wanted / given : 0;
  if (given != 0 && (times < 2 || times > widestElement || !std::has_single_bit(times))) {
    for (Finding& finding : findings) {
      if (finding.kind != FindingKind::SharedSize) continue;
      finding.kind = FindingKind::OutOfBounds;
      finding.message += fmt::format(" Its size is the {} that the launch on {} gives.", counted(given, "byte"),
                                     listed.site->lineAsSeenFrom({{finding.file}}));
    }
    return;
  }
  Finding cause = *first;
  cause.message = fmt::format(
      "{} uses {} of its extern __shared__ array '{}'{}, but the launch gives it {}. The third number between <<< and "
      ">>> is that size, in bytes.",
      listed.function->shortName, wanted != 0 ? counted(wanted, "byte") : "some", cause.buffer,
      onKernelLine(cause, *listed.site), given == 0 ? "none" : "only " + withCommas(given));
  cause.value = wanted;
  cause.limit = given;
  cause.count = 1;
  if (wanted != 0) cause.fixes = sharedSizeFixes(listed, device, wanted);
  moveToHost(cause, *listed.site);
  std::erase_if(findings, [](const Finding& finding) { return finding.kind == FindingKind::SharedSize; });
  findings.insert(findings.begin(), std::move(cause));
}

/// A read through a bad pointer gives zeros, which the kernel may then take for a pointer of its own. How many accesses
/// went through it says nothing of the mistake.
void dropSymptomsOfBadPointers(Findings& findings) {
  if (!hasKind(findings, FindingKind::HostPointer) && !hasKind(findings, FindingKind::UseAfterFree)) return;
  for (Finding& finding : findings) {
    if (!isOneOf(finding.kind, {FindingKind::HostPointer, FindingKind::UseAfterFree})) continue;
    finding.message = finding.message.substr(0, finding.message.rfind(" It happened "));
    finding.count = 1;
  }
  std::erase_if(findings, [](const Finding& finding) {
    return finding.kind == FindingKind::OutOfBounds && finding.buffer.empty();
  });
}

/// Thrust and CUB load what they will discard, let equal writes race, and order a write after a read by what that read
/// returned. Only the user's memory and lines tell more.
bool isLibrarysOwn(const Finding& finding, const sim::Machine& machine) {
  if (finding.kind == FindingKind::GlobalRace && finding.line) return false;
  if (finding.kind == FindingKind::GlobalRace) return !finding.isError() || contains(finding.message, " read by ");
  if (finding.kind != FindingKind::UninitializedRead)
    return isOneOf(finding.kind, {FindingKind::SharedRace, FindingKind::WarpMask, FindingKind::BarrierDivergence});
  return std::ranges::none_of(machine.memory.regions(),
                              [&](const sim::Region& region) { return region.name == finding.buffer; });
}

}  // namespace

Findings reviewLaunch(Context& context, const Invocation& launch, const sim::Machine& machine, Findings seen) {
  if (seen.empty()) return seen;
  const ListedLaunch& listed = *launch.listed;
  if (listed.function->isLibrary)
    std::erase_if(seen, [&](const Finding& finding) { return isLibrarysOwn(finding, machine); });
  dropSymptomsOfBadPointers(seen);
  reviewSharedSize(seen, listed, context.device, machine.trespass.dynamicSharedWanted);
  reviewPitches(seen, launch, machine.memory);
  for (Finding& finding : seen) {
    if (finding.line) continue;
    finding.message += fmt::format(" That is in {}, which this line launches.", listed.function->shortName);
    moveToHost(finding, *listed.site);
  }
  return seen;
}

cudaError_t faultOf(Context& context, const Invocation& launch, const sim::Machine& machine, const Findings& findings) {
  const sim::Trespass& trespass = machine.trespass;
  const bool isIllegal = trespass.isIllegal || hasKind(findings, FindingKind::HostPointer) ||
                         trespass.inGlobal > context.memory.bytesInUse() + globalSlack ||
                         trespass.inShared > launch.listed->record.on(context.device).sharedBytes() + sharedSlack;
  if (isIllegal) return cudaErrorIllegalAddress;
  return machine.fault.empty() ? cudaSuccess : errorNamed(cuda::runtimeErrorFor(machine.fault));
}

}  // namespace launchlab::runtime
