#include "core/sim/checks/stalls.h"

#include <fmt/core.h>

#include "core/base/units.h"
#include "core/sim/cluster.h"
#include "core/sim/instructions/families.h"
#include "core/sim/waits.h"

namespace launchlab::sim {
namespace {

enum StallRank : uint8_t { AtCluster = 1, AtWarpgroup, NoArrival, SomeArrivals, WrongBytes, Unusable };

Stall mbarrierStall(const Mbarrier* barrier) {
  if (barrier == nullptr) return {Unusable, "They wait on an mbarrier that was never initialised"};
  const std::string name = barrier->name();
  if (barrier->pending < 0)
    return {Unusable, fmt::format("The mbarrier {} has had more than the {} that it was initialised for", name,
                                  counted(barrier->expected, "arrival"))};
  const uint64_t expected = barrier->bytesExpected;
  const uint64_t brought = barrier->bytesCompleted;
  if (barrier->pending == 0)
    return {WrongBytes, fmt::format("The mbarrier {} expects {} and its copies bring {}, which is {} too {}. Expect "
                                    "exactly the bytes that are copied",
                                    name, counted(expected, "byte"), withCommas(brought),
                                    withCommas(std::max(expected, brought) - std::min(expected, brought)),
                                    brought < expected ? "few" : "many")};
  const std::string missing = fmt::format("The mbarrier {} lacks {} of its {}", name, withCommas(barrier->pending),
                                          counted(barrier->expected, "arrival"));
  if (barrier->pending != barrier->expected || brought != 0)
    return {SomeArrivals, missing + ". Initialise it with the number of arrivals that each phase gets"};
  const uint32_t done = barrier->phase - barrier->firstPhase;
  return {NoArrival, fmt::format("{}, after {}. If none is meant to come, the parity is wrong: a wait with parity {} "
                                 "would pass, and the parity must flip each time the barrier is used",
                                 missing, counted(done, "completed phase"), (done + 1) % 2)};
}

Stall clusterStall(Warp& warp, Mask lanes) {
  if ((lanes & ~memberOf(*warp.block).warps[warp.index].toWait) != 0)
    return {Unusable, "They wait at the cluster's barrier without having arrived there"};
  const Cluster& cluster = *warp.block->cluster;
  uint64_t missing = 0;
  for (const Member& member : cluster.members)
    for (const Warp& other : member.block->warps) missing += countOf(other.alive & ~member.warps[other.index].arrived);
  return {AtCluster, fmt::format("The cluster's barrier lacks {} of its {}: every thread of every block must reach it",
                                 withCommas(missing), counted(threadsAliveIn(cluster), "thread"))};
}

}  // namespace

Stall stallOf(Warp& warp, const Group& group) {
  const Instruction& wait = warp.machine->code.instructions[group.pc];
  if (mayGiveUp(wait))
    return mbarrierStall(mbarrierAt(warp, addressOf(warp.registers(), wait, std::countr_zero(group.lanes))));
  if (wait.run == waitForCluster) return clusterStall(warp, group.lanes);
  return {AtWarpgroup, "All four warps of a warpgroup must start and commit each wgmma"};
}

}  // namespace launchlab::sim
