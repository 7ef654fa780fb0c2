#include "core/sim/checks/ordering.h"

#include "core/base/error.h"
#include "core/sim/cluster.h"

namespace launchlab::sim {
namespace {

void raise(Time& time, Time other) { time = std::max(time, other); }

/// Up to when all of the block's accesses are ordered before this warp. What it has acquired from its own block
/// counts only for passing on to others, since within the block that is published already.
Time knownOfAll(const Warp& warp, Scope scope) {
  return std::max(warp.block->clock.barrier, scope == Scope::Grid ? warp.clock.acquired.inBlock : 0);
}

/// Publishes what a fence has flushed, as far as it is ordered before this lane.
void publish(Frontier& published, const Warp& warp, unsigned lane, Scope scope) {
  const Frontier& flushed = warp.block->clock.flushed[static_cast<size_t>(scope)];
  const auto publishThread = [&](uint32_t thread, Time known) {
    published.raise(thread, std::min(flushed.at(thread), known));
  };
  const Time ofAll = knownOfAll(warp, scope);
  raise(published.all, std::min(flushed.all, ofAll));
  const bool searchesAll = flushed.all < ofAll && published.searched < ofAll;
  if (searchesAll) published.searched = ofAll;
  for (uint32_t other = 0; other < warp.block->warps.size(); ++other) {
    const Time known = std::max(warp.clock.met[other], ofAll);
    if (known == ofAll && !searchesAll) continue;
    raise(published.warps[other], std::min(std::max(flushed.all, flushed.warps[other]), known));
    for (unsigned i = 0; i < laneCount && published.warps[other] < known; ++i)
      publishThread((other * laneCount) + i, known);
  }
  for (unsigned other = 0; other < warp.clock.lanesMet.size(); ++other)
    publishThread(warp.threadOf(other), warp.clock.lanesMet[lane][other]);
  publishThread(warp.threadOf(lane), inFlight);
}

/// Both have a bit for each warp.
void passOnKnowledge(Block& block, uint32_t from, uint32_t to) {
  if (block.cluster == nullptr) return;
  Known all;
  for (const Warp& warp : block.warps)
    if (((from >> warp.index) & 1) != 0) all = united(all, learntBy(warp, allLanes));
  for (Warp& warp : block.warps)
    if (((to >> warp.index) & 1) != 0 && all != nullptr) warp.clock.learnt.assign(laneCount, all);
}

/// A flag passes on what its writer has learnt: within the cluster as it is, and to the grid as each block's accesses.
void releaseKnowledge(Warp& warp, unsigned lane, const char* flag) {
  const Known& known = warp.clock.learnt[lane];
  Block& block = *warp.block;
  if (known == nullptr || !block.clock.hasFenced()) return;
  Known& released = block.cluster->flags[flag];
  released = united(released, known);
  if (block.clock.fence[static_cast<size_t>(Scope::Grid)] == 0) return;
  for (size_t rank = 0; rank < known->blocks.size(); ++rank)
    warp.machine->gridClock.published[(block.turn - block.rank + rank) & PastAccess::lastTurn].join(
        known->blocks[rank]);
}

}  // namespace

uint64_t blockOf(const PastAccess& past, const Machine& machine) {
  const uint64_t period = PastAccess::lastTurn + 1;
  const uint64_t wraps = std::ranges::count_if(machine.gridClock.wraps, [&](Time at) { return at <= past.time(); });
  const uint64_t turn = (wraps * period) + past.turn();
  return machine.order.numberAt(turn < machine.order.turns() ? turn : turn - period);
}

bool isPublishedTo(const PastAccess& past, const Warp& warp) {
  const auto& published = warp.machine->gridClock.published;
  const auto found = published.find(past.turn());
  return found != published.end() && past.time() < found->second.at(past.threadInBlock());
}

bool hasLearntOf(const PastAccess& past, const Warp& warp, unsigned lane) {
  const Knowledge* known = knowledgeOf(warp, lane);
  const auto rank = static_cast<uint32_t>(past.turn() - (warp.block->turn - warp.block->rank)) & PastAccess::lastTurn;
  return known != nullptr && isOfCluster(past, warp) && known->covers(rank, past.threadInBlock(), past.time());
}

Time tick(Machine& machine) {
  if (machine.clock + 1 == inFlight)
    throw UnsupportedError("The race check cannot follow more than a million million barriers and fences.");
  return ++machine.clock.get();
}

void noteBlockStart(Block& block) {
  Machine& machine = *block.warps[0].machine;
  BlockClock& clock = block.clock;
  // Other times that an earlier block left here are before this one's accesses, and so order none of them.
  clock.start = clock.barrier = clock.horizon = tick(machine);
  clock.isReachedByPeers = machine.code.reachesPeers && volume(machine.cluster) > 1;
  clock.fence = {};
  if (!clock.flags.empty()) clock.flags = {};
  clock.hasAcquired = false;
  for (Warp& warp : block.warps) {
    warp.clock.acquired = {};
    warp.clock.learnt.clear();
  }
  if (block.turn != 0 && (block.turn & PastAccess::lastTurn) == 0) machine.gridClock.wraps.push_back(clock.start);
}

void noteWarpSync(Warp& warp, Mask lanes) {
  if (!warp.machine->checks) return;
  const Time time = tick(*warp.machine);
  if (!warp.clock.learnt.empty()) {
    const Known all = learntBy(warp, lanes);
    forEachLane(lanes, [&](unsigned lane) { warp.clock.learnt[lane] = all; });
  }
  if ((warp.alive & ~lanes) == 0) {
    warp.clock.met[warp.index] = time;
    return;
  }
  // Each learns what any of the others knew.
  auto& met = warp.clock.lanesMet;
  met.resize(laneCount);
  std::array<Time, laneCount> known{};
  forEachLane(lanes, [&](unsigned lane) {
    for (unsigned other = 0; other < laneCount; ++other) raise(known[other], met[lane][other]);
    known[lane] = time;
  });
  forEachLane(lanes, [&](unsigned lane) { met[lane] = known; });
}

void noteBlockBarrier(Block& block) {
  block.clock.barrier = tick(*block.warps[0].machine);
  if (!block.clock.isReachedByPeers) block.clock.horizon = block.clock.barrier;
  passOnKnowledge(block, allLanes, allLanes);
  if (!std::exchange(block.clock.hasAcquired, false)) return;
  Acquired acquired;
  for (const Warp& warp : block.warps) acquired.join(warp.clock.acquired);
  for (Warp& warp : block.warps) warp.clock.acquired = acquired;
}

void noteWarpsMeet(Block& block, uint32_t waiting, uint32_t onlyArriving, uint32_t barrier) {
  const Time now = tick(*block.warps[0].machine);
  const uint32_t existing = allLanes >> (mostWarps - block.warps.size());
  passOnKnowledge(block, waiting | onlyArriving, waiting);
  WarpClock known;
  forEachLane((waiting | onlyArriving) & existing, [&](unsigned index) {
    const WarpClock& clock = block.warps[index].clock;
    const Time arrival = ((waiting >> index) & 1) != 0 ? now : clock.arrivals[barrier];
    for (unsigned other = 0; other < mostWarps; ++other) raise(known.met[other], std::min(clock.met[other], arrival));
    raise(known.met[index], arrival);
    known.acquired.join(clock.acquired);
  });
  forEachLane(waiting & existing, [&](unsigned index) {
    block.warps[index].clock.met = known.met;
    block.warps[index].clock.acquired = known.acquired;
  });
}

void noteFence(Warp& warp, Mask lanes, Scope scope) {
  if (!warp.machine->checks) return;
  const Time now = tick(*warp.machine);
  for (size_t level = 0; level <= static_cast<size_t>(scope); ++level) {
    warp.block->clock.fence[level] = now;
    Frontier& flushed = warp.block->clock.flushed[level];
    raise(flushed.all, knownOfAll(warp, static_cast<Scope>(level)));
    for (unsigned other = 0; other < mostWarps; ++other) raise(flushed.warps[other], warp.clock.met[other]);
    forEachLane(lanes, [&](unsigned lane) {
      for (unsigned other = 0; other < warp.clock.lanesMet.size(); ++other)
        flushed.raise(warp.threadOf(other), warp.clock.lanesMet[lane][other]);
      flushed.raise(warp.threadOf(lane), now);
    });
  }
}

void acquire(Warp& warp, const char* flag) {
  BlockClock& block = warp.block->clock;
  const auto& gridFlags = warp.machine->gridClock.flags;
  if (const auto found = block.flags.find(flag); found != block.flags.end()) warp.clock.acquired.join(found->second);
  if (const auto found = gridFlags.find(flag); found != gridFlags.end()) warp.clock.acquired.join({0, found->second});
  block.hasAcquired = true;
  if (const Cluster* cluster = warp.block->cluster.get())
    if (const auto found = cluster->flags.find(flag); found != cluster->flags.end())
      learn(warp, allLanes, found->second);
}

void release(Warp& warp, unsigned lane, const char* flag, bool inShared) {
  BlockClock& block = warp.block->clock;
  GridClock& grid = warp.machine->gridClock;
  const auto [blockFence, gridFence] = block.fence;
  const Acquired& acquired = warp.clock.acquired;
  if (!warp.clock.learnt.empty()) releaseKnowledge(warp, lane, flag);
  if (blockFence == 0 && acquired.inGrid == 0) return;
  if (blockFence != 0) publish(block.published, warp, lane, Scope::Block);
  block.flags[flag].join({blockFence, acquired.inGrid});
  if ((inShared && !block.isReachedByPeers) || (gridFence == 0 && acquired.inGrid == 0)) return;
  if (gridFence != 0) publish(grid.published[warp.block->turn & PastAccess::lastTurn], warp, lane, Scope::Grid);
  raise(grid.flags[flag], std::max(gridFence, acquired.inGrid));
}

bool hasAcquired(const Warp& warp, const char* flag) {
  const auto& gridFlags = warp.machine->gridClock.flags;
  if (const auto found = gridFlags.find(flag); found != gridFlags.end())
    return warp.clock.acquired.inGrid >= found->second;
  const auto& blockFlags = warp.block->clock.flags;
  const auto found = blockFlags.find(flag);
  return found != blockFlags.end() && warp.clock.acquired.inBlock >= found->second.inBlock;
}

}  // namespace launchlab::sim
