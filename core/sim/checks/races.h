#pragma once

#include "core/sim/checks/ordering.h"

/// A race is two conflicting accesses with nothing ordering them, whatever order this run took.
namespace launchlab::sim {

/// What a finding's index counts.
inline uint64_t elementBytesOf(const Region* region, const Access& access) {
  return region != nullptr && region->elementBytes != 0 ? region->elementBytes : access.elementBytes;
}

void checkReads(Warp& warp, Footprint& footprint, const Access& access, Mask lanes);
/// Notes a read `shift` bytes on from a footprint that was deferred. False when that one has been replayed since.
inline bool deferShiftedRead(Warp& warp, const Footprint& footprint, const Access& access, Mask lanes, uint32_t shift) {
  Shadow& shadow = footprint.region->shadow;
  if (!footprint.deferredAs || *footprint.deferredAs >= shadow.deferredOffsets.size()) return false;
  shadow.deferredReads.emplace_back(&warp, access.pc, warp.machine->clock, lanes, access.bytes, *footprint.deferredAs,
                                    shift);
  return true;
}
void checkRead(Warp& warp, Region& region, const Access& access, uint64_t offset, unsigned lane);
/// Records the writes that cannot be in a race, and returns the other lanes, which need checkWrite.
Mask noteLoneWrites(Warp& warp, Region& region, const Access& access, const Offsets& offsets, Mask lanes);
/// Call it before `value` is stored.
void checkWrite(Warp& warp, Region& region, const Access& access, uint64_t offset, unsigned lane, const char* value);

/// Makes the write that was just checked last until the lane waits for it.
void keepInFlight(Warp& warp, Region& region, uint32_t offset, uint32_t bytes, unsigned lane);
/// Ends these lanes' copies, but for those of their latest committed groups. Nothing means all, committed or not.
void landCopies(Warp& warp, Mask lanes, std::optional<uint64_t> groupsLeft);

}  // namespace launchlab::sim
