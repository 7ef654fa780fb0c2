#pragma once

#include "core/sim/machine.h"

/// Which accesses are ordered, after the PTX ISA's memory model. A barrier orders those who meet at it. A fence and
/// then a flag publish, within the fence's scope, what is ordered before them; whoever reads the flag acquires that.
/// Where it is not exact it errs towards order, since a false alarm costs more than a miss.
namespace launchlab::sim {

inline uint32_t threadId(const Warp& warp, unsigned lane) {
  return (static_cast<uint32_t>(warp.block->turn) << PastAccess::threadBits) | warp.threadOf(lane);
}

inline bool isOfBlock(const PastAccess& past, const Block& block) {
  return past.turn() == (block.turn & PastAccess::lastTurn) && past.time() >= block.clock.start;
}

/// The grid's number for the block that made it.
uint64_t blockOf(const PastAccess& past, const Machine& machine);

bool isPublishedTo(const PastAccess& past, const Warp& warp);
/// Through an mbarrier, the cluster's barrier or a wgmma's wait.
bool hasLearntOf(const PastAccess& past, const Warp& warp, unsigned lane);

inline bool isOfCluster(const PastAccess& past, const Warp& warp) {
  const auto first = static_cast<uint32_t>(warp.block->turn - warp.block->rank);
  return ((past.turn() - first) & PastAccess::lastTurn) < volume(warp.machine->cluster) &&
         past.time() >= warp.block->clock.start;
}

inline bool isOrderedBefore(const PastAccess& past, const Warp& warp, unsigned lane) {
  const Time time = past.time();
  const WarpClock& clock = warp.clock;
  if (!isOfBlock(past, *warp.block))
    return (time < clock.acquired.inGrid && isPublishedTo(past, warp)) ||
           (!clock.learnt.empty() && hasLearntOf(past, warp, lane));
  const uint32_t thread = past.threadInBlock();
  if (thread == warp.threadOf(lane)) return true;
  return time < warp.block->clock.barrier || time < clock.met[thread / laneCount] ||
         (thread / laneCount == warp.index && !clock.lanesMet.empty() &&
          time < clock.lanesMet[lane][thread % laneCount]) ||
         (time < clock.acquired.inBlock && time < warp.block->clock.published.at(thread)) ||
         (!clock.learnt.empty() && hasLearntOf(past, warp, lane));
}

/// A time later than every access so far.
Time tick(Machine& machine);
void noteBlockStart(Block& block);
void noteWarpSync(Warp& warp, Mask lanes);
void noteBlockBarrier(Block& block);
/// For part of a block, with a bit for each warp. Those that only arrive are ordered up to their arrival at `barrier`.
void noteWarpsMeet(Block& block, uint32_t waiting, uint32_t onlyArriving = 0, uint32_t barrier = 0);

void noteFence(Warp& warp, Mask lanes, Scope scope);
/// For a volatile or atomic read of a word, and for such a write.
void acquire(Warp& warp, const char* flag);
void release(Warp& warp, unsigned lane, const char* flag, bool inShared);
/// Whether the warp has acquired all that was released through this word.
bool hasAcquired(const Warp& warp, const char* flag);

}  // namespace launchlab::sim
