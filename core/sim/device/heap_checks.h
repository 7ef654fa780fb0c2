#pragma once

#include "core/sim/device/caller.h"
#include "core/sim/device/heap.h"

/// The heap as kernels use it, with a finding for each way of misusing it.
namespace launchlab::sim {

/// The live block that holds all of an access to an address of the heap. Null when there is none, which it reports.
const DeviceHeap::Block* heapBlockFor(Warp& warp, unsigned lane, uint64_t address, const Access& access, bool writes);
/// For an access that belongs to no array: reports it and returns true if an allocation that failed may be the cause.
bool blameFullHeap(Warp& warp, unsigned lane, uint64_t address, const Access& access, bool writes);

/// Zero when the heap has no room.
uint64_t allocateOnHeap(const Caller& caller, uint64_t bytes, uint64_t alignment = 1);
void freeOnHeap(const Caller& caller, uint64_t pointer);

}  // namespace launchlab::sim
