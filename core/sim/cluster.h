#pragma once

#include <map>
#include <span>
#include <unordered_map>

#include "core/sim/mbarrier.h"

/// Blocks that run together, and all that their threads wait for besides __syncthreads(). In a launch without clusters
/// a block is a cluster by itself, which is made only if the kernel turns out to need it.
namespace launchlab::sim {

using GroupCounts = std::array<uint32_t, laneCount>;

struct WarpQueues {
  /// What is in flight, and how many groups each lane has committed.
  std::vector<PendingAccess> copies;
  std::vector<PendingAccess> bulkReads;
  std::vector<PendingAccess> bulkWrites;
  GroupCounts copyGroups{};
  GroupCounts bulkGroups{};
  /// Each cp.async.mbarrier.arrive is a step.
  Channel attachChannel = 0;
  uint32_t attachments = 0;
  /// Committed; up to the last that is not empty; and waited for.
  uint32_t wgmmaGroups = 0;
  uint32_t wgmmaGroupsWithWork = 0;
  uint32_t wgmmaGroupsOver = 0;
  /// Lanes at the cluster's barrier: those that have arrived in this phase, and those that have yet to wait.
  Mask arrived = 0;
  Mask toWait = 0;
};

struct Warpgroup {
  Channel channel = 0;
  /// By the number of groups committed: what its warps had done by then.
  std::map<uint32_t, std::shared_ptr<Knowledge>> histories;
};

/// A warp's latest access to another block's shared memory.
struct PeerVisit {
  const Warp* warp = nullptr;
  unsigned lane = 0;
  Access access;
  Time time = 0;
  uint32_t clusterArrivals = 0;
  Region* array = nullptr;
  uint64_t offset = 0;
};

struct Member {
  Block* block = nullptr;
  std::vector<WarpQueues> warps;
  std::array<Warpgroup, mostWarps / 4> warpgroups;
  /// The latest fence.proxy.async.
  Time proxyFence = 0;
  /// The most phases of the cluster's barrier that any of its threads has waited for.
  uint32_t clusterWaits = 0;
  /// By the visitor's rank and warp, and whether it only arrived at an mbarrier.
  std::map<std::tuple<uint32_t, uint32_t, bool>, PeerVisit> visits;
  /// What had happened when its waiting threads last looked.
  uint64_t eventsSeen = 0;
};

struct Cluster {
  /// By rank.
  std::vector<Member> members;
  /// By their bytes.
  std::unordered_map<const char*, Mbarrier> mbarriers;
  /// What has been released through each volatile or atomic word.
  std::unordered_map<const char*, Known> flags;
  Channel channels = 0;
  /// Counts whatever may end a wait.
  uint64_t signals = 0;

  /// Its barrier.
  uint32_t phase = 0;
  bool hasArrivals = false;
  Knowledge gathered;
  Known completed;
};

/// They have just begun, and are in the order of their ranks.
void formCluster(std::span<const std::unique_ptr<Block>> blocks);
Cluster& clusterOf(Block& block);
inline Member& memberOf(Block& block) { return clusterOf(block).members[block.rank]; }
uint64_t threadsAliveIn(const Cluster& cluster);

/// The block whose memory a shared address is in; null for a rank that the cluster lacks.
Block* blockAt(Block& block, uint64_t address);
/// The number of the cluster's block that has a shared array. For anything else it is this one's.
uint64_t ownerOf(const Block& block, const Region* array);

Channel newChannel(Cluster& cluster);
/// Null when the channel is something else's.
const Mbarrier* mbarrierOn(const Cluster& cluster, Channel channel);
/// Something has happened that may end a wait.
void signal(Warp& warp);

void arriveInCluster(Warp& warp, Mask lanes, const Instruction& instruction, bool isRelaxed);
/// The handler of barrier.cluster.wait.
void waitForCluster(Registers registers, const Instruction& instruction, Mask active, Warp& warp);
/// Completes the barrier's phase if all have arrived. Threads that have ended hold none up.
void advanceClusterBarrier(Cluster& cluster);
/// How often a living thread has arrived at the barrier, and has waited there.
uint32_t clusterArrivalsOf(const Warp& warp, unsigned lane);
uint32_t clusterWaitsOf(const Warp& warp, unsigned lane);

}  // namespace launchlab::sim
