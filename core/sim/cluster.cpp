#include "core/sim/cluster.h"

#include "core/base/error.h"
#include "core/sim/address.h"

namespace launchlab::sim {
namespace {

const WarpQueues& queuesOf(const Warp& warp) { return memberOf(*warp.block).warps[warp.index]; }

Mask endedLanes(const Warp& warp) {
  const uint64_t threads = volume(warp.machine->config.block) - warp.threadOf(0);
  return (allLanes >> (laneCount - std::min<uint64_t>(laneCount, threads))) & ~warp.alive;
}

void enrol(Block& block, const std::shared_ptr<Cluster>& cluster) {
  block.cluster = cluster;
  cluster->members.push_back({&block, std::vector<WarpQueues>(block.warps.size())});
}

}  // namespace

void formCluster(std::span<const std::unique_ptr<Block>> blocks) {
  const auto cluster = std::make_shared<Cluster>();
  for (const auto& block : blocks) enrol(*block, cluster);
}

Cluster& clusterOf(Block& block) {
  if (block.cluster == nullptr) enrol(block, std::make_shared<Cluster>());
  return *block.cluster;
}

uint64_t threadsAliveIn(const Cluster& cluster) {
  uint64_t threads = 0;
  for (const Member& member : cluster.members) threads += member.block->threadsAlive;
  return threads;
}

Block* blockAt(Block& block, uint64_t address) {
  if (!address::hasRank(address)) return &block;
  const std::vector<Member>& members = clusterOf(block).members;
  return address::rankOf(address) < members.size() ? members[address::rankOf(address)].block : nullptr;
}

uint64_t ownerOf(const Block& block, const Region* array) {
  if (block.cluster == nullptr) return block.number;
  for (const Member& member : block.cluster->members)
    if (std::ranges::any_of(member.block->shared, [&](const Region& own) { return &own == array; }))
      return member.block->number;
  return block.number;
}

Channel newChannel(Cluster& cluster) {
  if (cluster.channels == UINT16_MAX) throw UnsupportedError("The simulator takes at most 65,535 mbarriers a cluster.");
  return ++cluster.channels;
}

const Mbarrier* mbarrierOn(const Cluster& cluster, Channel channel) {
  for (const auto& [bytes, barrier] : cluster.mbarriers)
    if (barrier.channel == channel) return &barrier;
  return nullptr;
}

void signal(Warp& warp) {
  ++clusterOf(*warp.block).signals;
  warp.machine->progressed = true;
}

void arriveInCluster(Warp& warp, Mask lanes, const Instruction& instruction, bool isRelaxed) {
  Cluster& cluster = clusterOf(*warp.block);
  WarpQueues& queues = memberOf(*warp.block).warps[warp.index];
  if (const Mask again = lanes & queues.toWait; again != 0)
    reportMisuse(warp, std::countr_zero(again), instruction,
                 "arrives at the cluster's barrier again without having waited there. Each arrival needs its wait");
  queues.arrived |= lanes;
  queues.toWait |= lanes;
  addHistory(cluster.gathered, warp, lanes, isRelaxed);
  cluster.hasArrivals = true;
  warp.machine->progressed = true;
  advanceClusterBarrier(cluster);
}

void waitForCluster(Registers /*registers*/, const Instruction& /*instruction*/, Mask active, Warp& warp) {
  Member& member = memberOf(*warp.block);
  WarpQueues& queues = member.warps[warp.index];
  const Mask passing = active & queues.toWait & ~queues.arrived;
  warp.blocked = active & ~passing;
  if (passing == 0) return;
  queues.toWait &= ~passing;
  member.clusterWaits = warp.block->cluster->phase;
  learn(warp, passing, warp.block->cluster->completed);
}

void advanceClusterBarrier(Cluster& cluster) {
  if (!cluster.hasArrivals) return;
  for (const Member& member : cluster.members)
    for (const Warp& warp : member.block->warps)
      if ((warp.alive & ~member.warps[warp.index].arrived) != 0) return;
  for (Member& member : cluster.members) {
    for (const Warp& warp : member.block->warps) {
      addHistory(cluster.gathered, warp, endedLanes(warp));
      member.warps[warp.index].arrived = 0;
    }
  }
  Warp& any = cluster.members[0].block->warps[0];
  if (any.machine->checks) cluster.completed = std::make_shared<Knowledge>(cluster.gathered);
  cluster.hasArrivals = false;
  ++cluster.phase;
  signal(any);
}

uint32_t clusterArrivalsOf(const Warp& warp, unsigned lane) {
  return clusterOf(*warp.block).phase + ((queuesOf(warp).arrived >> lane) & 1);
}

uint32_t clusterWaitsOf(const Warp& warp, unsigned lane) {
  return clusterArrivalsOf(warp, lane) - ((queuesOf(warp).toWait >> lane) & 1);
}

}  // namespace launchlab::sim
