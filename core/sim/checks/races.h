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

/// It is given an offset, an access that is remembered there, and whether that wrote.
using ConflictVisitor = std::function<void(uint64_t, const PastAccess&, bool)>;
/// Goes through the writes to a range since a time, and for a write also through the reads.
void forEachConflict(const Warp& warp, Region& region, const ByteRange& range, bool writes, Time since,
                     const ConflictVisitor& visit);

}  // namespace launchlab::sim
