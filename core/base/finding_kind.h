#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

namespace launchlab::inline base {

// clang-format off
/// docs/findings.md describes each, under the name that `nameOf` gives.
enum class FindingKind : uint8_t {
  None,
  // The rules of a launch, in the order in which CUDA checks them, which is not always that of cause and effect.
  Architecture, ZeroDim, BlockDim, BlockThreads, GridDim, RequiredBlock, LaunchBounds, Cluster, Cooperative,
  SharedLimit, SharedOptIn, Registers, ParamSize, LocalMemory,
  // The host's steps.
  DeviceMemory, CopyPointer, HostPointer, CopySize, HostOverrun, UncheckedError, Refused,
  // Seen by running a whole program.
  DevicePointer, UseAfterFree, MissingWait, StreamRace, LostPrintf, SharedSize, MemsetValue, Pitch, Leak, RemovedCall,
  ProgramFailed, Crash, ProgramLimit,
  // Known without a run.
  ArgumentType, GridRoundedDown, Guessed, PartialWarp, SmallGrid, TailWave, Spills,
  // Inside a kernel.
  OutOfBounds, Misaligned, Assert, DeviceFault, Timeout, SharedRace, GlobalRace, UninitializedRead, BarrierDivergence,
  WarpMask,
  // Of its outputs.
  Mismatch, UnwrittenOutput, ShortGrid,
  // Of how far a result can be trusted.
  Prediction, Baseline, RoughEstimate, ConstantReference, NoisyReference, NanReference,
};
// clang-format on
inline constexpr FindingKind lastFindingKind = FindingKind::NanReference;

/// Empty for None.
const std::string& nameOf(FindingKind kind);
/// None for any other word.
FindingKind findingKindNamed(std::string_view name);

constexpr bool isOneOf(FindingKind kind, std::initializer_list<FindingKind> kinds) {
  return std::find(kinds.begin(), kinds.end(), kind) != kinds.end();
}

constexpr bool isLaunchRule(FindingKind kind) {
  return kind >= FindingKind::Architecture && kind <= FindingKind::LocalMemory;
}
constexpr bool isOfBlockSize(FindingKind kind) {
  return kind == FindingKind::BlockDim || kind == FindingKind::BlockThreads;
}
constexpr bool isOfSharedSize(FindingKind kind) {
  return kind == FindingKind::SharedLimit || kind == FindingKind::SharedOptIn;
}
/// An allocation or a copy.
constexpr bool isOfHostMemory(FindingKind kind) {
  return kind >= FindingKind::DeviceMemory && kind <= FindingKind::HostOverrun;
}
/// It ends the kernel.
constexpr bool isFault(FindingKind kind) {
  return kind >= FindingKind::OutOfBounds && kind <= FindingKind::DeviceFault;
}
/// An assertion, a trap or a hang: the kernel's own logic stops it, and no access is to blame.
constexpr bool isHalt(FindingKind kind) { return kind >= FindingKind::Assert && kind <= FindingKind::Timeout; }
constexpr bool isRace(FindingKind kind) { return kind == FindingKind::SharedRace || kind == FindingKind::GlobalRace; }
constexpr bool isOfOutput(FindingKind kind) { return kind >= FindingKind::Mismatch && kind <= FindingKind::ShortGrid; }

}  // namespace launchlab::inline base
