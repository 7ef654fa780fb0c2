#include "core/sim/waits.h"

#include "core/sim/cluster.h"
#include "core/sim/warp_runner.h"

namespace launchlab::sim {
namespace {

/// It rises with each signal, and with each thread that ends.
uint64_t eventsIn(const Cluster& cluster) { return cluster.signals - threadsAliveIn(cluster); }

template <class Test>
std::vector<Group> takeWaiting(Warp& warp, const Test& isWanted) {
  std::vector<Group> taken;
  std::erase_if(warp.groups, [&](const Group& group) {
    if (group.state != Group::State::AtWait || !isWanted(warp.machine->code.instructions[group.pc])) return false;
    taken.push_back(group);
    return true;
  });
  return taken;
}

}  // namespace

void attemptWait(Warp& warp, uint32_t pc, Mask lanes) {
  const Instruction& instruction = warp.machine->code.instructions[pc];
  clusterOf(*warp.block);
  warp.blocked = 0;
  instruction.run(warp.registers(), instruction, lanes, warp);
  park(warp, {pc + 1, lanes & ~warp.blocked});
  park(warp, {pc, lanes & warp.blocked, Group::State::AtWait});
}

bool resumeWaits(Block& block) {
  advanceClusterBarrier(*block.cluster);
  if (!mayResume(block)) return false;
  memberOf(block).eventsSeen = eventsIn(*block.cluster);
  bool resumed = false;
  for (Warp& warp : block.warps) {
    for (const Group& group : takeWaiting(warp, [](const Instruction&) { return true; })) {
      attemptWait(warp, group.pc, group.lanes);
      resumed = resumed || (group.lanes & ~warp.blocked) != 0;
      warp.machine->listeners.tellAccesses(warp);
    }
  }
  return resumed;
}

bool mayResume(const Block& block) {
  return block.cluster != nullptr && block.cluster->members[block.rank].eventsSeen != eventsIn(*block.cluster);
}

void giveUpWaits(Block& block) {
  if (block.cluster == nullptr) return;
  resumeWaits(block);
  for (Warp& warp : block.warps)
    for (const Group& group : takeWaiting(warp, mayGiveUp)) park(warp, {group.pc + 1, group.lanes});
}

}  // namespace launchlab::sim
