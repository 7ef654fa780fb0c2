#include "core/sim/barriers.h"

#include <fmt/core.h>

#include "core/base/units.h"
#include "core/sim/checks/ordering.h"
#include "core/sim/instructions/families.h"
#include "core/sim/waits.h"

namespace launchlab::sim {
namespace {

struct Waiter {
  Warp* warp;
  Group* group;
  const Instruction* instruction;
};

std::vector<Waiter> waitersAt(Block& block, uint32_t barrier) {
  std::vector<Waiter> waiters;
  waiters.reserve(block.warps.size());
  for (Warp& warp : block.warps) {
    for (Group& group : warp.groups) {
      if (group.state != Group::State::AtBarrier) continue;
      const Instruction& instruction = warp.machine->code.instructions[group.pc];
      if (warp.registers().lanes<uint32_t>(instruction.in[0])[std::countr_zero(group.lanes)] % barrierCount == barrier)
        waiters.push_back({&warp, &group, &instruction});
    }
  }
  return waiters;
}

uint32_t threadsOf(const std::vector<Waiter>& waiters) {
  uint32_t threads = 0;
  for (const Waiter& waiter : waiters) threads += countOf(waiter.group->lanes);
  return threads;
}

/// Keeps only those at the earliest barrier, so that they catch up and one mistake is reported once.
void separateDivergent(std::vector<Waiter>& waiters) {
  const auto [earliest, latest] = std::minmax_element(
      waiters.begin(), waiters.end(), [](const Waiter& a, const Waiter& b) { return a.group->pc < b.group->pc; });
  const Waiter first = *earliest;
  const Waiter other = *latest;
  if (first.instruction == other.instruction || (first.instruction->flags & other.instruction->flags & SamePlace) == 0)
    return;
  std::erase_if(waiters, [&](const Waiter& waiter) { return waiter.instruction != first.instruction; });
  const Warp& warp = *other.warp;
  const unsigned lane = std::countr_zero(other.group->lanes);
  warp.machine->reporter.report(
      Problem::BarrierDivergence, warp, lane, first.instruction->site, other.instruction->site, [&](Finding& finding) {
        finding.message = fmt::format(
            "Only {} of the block's {} reach the barrier on {}; {} waits at the one on {} instead. Move it out of the "
            "condition.",
            withCommas(threadsOf(waiters)), counted(warp.block->threadsAlive, "thread"),
            lineOf(warp, first.instruction->site), threadName(warp, warp.block->number, warp.threadOf(lane)),
            lineOf(warp, other.instruction->site));
      });
}

void shareVotes(const std::vector<Waiter>& waiters) {
  uint32_t ayes = 0;
  for (const auto& [warp, group, instruction] : waiters)
    if (!instruction->out.empty())
      ayes += std::popcount(warp->registers().predicate(instruction->in[2]) & group->lanes);
  for (const Waiter& waiter : waiters) {
    const Instruction& instruction = *waiter.instruction;
    const Registers registers = waiter.warp->registers();
    if ((instruction.flags & CountsTrue) != 0)
      forEachLane(waiter.group->lanes,
                  [&](unsigned lane) { registers.lanes<uint32_t>(instruction.out[0])[lane] = ayes; });
    else if (!instruction.out.empty())
      setPredicate(registers, instruction.out[0], waiter.group->lanes,
                   ayes >= ((instruction.flags & AllTrue) != 0 ? threadsOf(waiters) : 1) ? allLanes : 0);
  }
}

/// A barrier with a count takes each warp that comes for a full one, however many of its lanes have ended.
bool isComplete(const Block& block, uint32_t barrier) {
  uint32_t arrived = block.arrived[barrier];
  const auto hasCome = [&](const Warp& warp) { return (warp.alive & ~warp.arrived[barrier]) == 0; };
  if (arrived >= block.threadsAlive && std::ranges::all_of(block.warps, hasCome)) return true;
  if (block.awaited[barrier] == 0) return false;
  for (const Warp& warp : block.warps)
    if (warp.arrived[barrier] != 0) arrived += std::popcount(~(warp.alive | warp.arrived[barrier]));
  return arrived >= block.awaited[barrier];
}

void forgetArrivals(Block& block, uint32_t barrier, bool someStay) {
  for (Warp& warp : block.warps) warp.arrived[barrier] = 0;
  if (!someStay) return;
  for (const Waiter& waiter : waitersAt(block, barrier)) waiter.warp->arrived[barrier] |= waiter.group->lanes;
}

void orderAccesses(Block& block, uint32_t barrier, const std::vector<Waiter>& waiters) {
  if (block.awaited[barrier] == 0 && !waiters.empty()) return noteBlockBarrier(block);
  uint32_t waiting = 0;
  uint32_t arriving = 0;
  for (const Waiter& waiter : waiters) waiting |= 1U << waiter.warp->index;
  for (const Warp& warp : block.warps) arriving |= uint32_t{warp.arrived[barrier] != 0} << warp.index;
  if (static_cast<size_t>(std::popcount(waiting)) == block.warps.size()) return noteBlockBarrier(block);
  noteWarpsMeet(block, waiting, arriving & ~waiting, barrier);
}

/// The usual case, done quickly: every live thread waits at one plain barrier.
bool releaseAllTogether(Block& block, uint32_t barrier) {
  const Warp& first = block.warps[0];
  if (first.groups.size() != 1 || block.awaited[barrier] != 0 || block.arrived[barrier] != block.threadsAlive ||
      first.machine->listeners.any(Topic::Barriers))
    return false;
  const uint32_t pc = first.groups[0].pc;
  const auto waitsThere = [&](const Warp& warp) {
    return warp.groups.empty() ||
           (warp.groups.size() == 1 && warp.groups[0].pc == pc && warp.groups[0].state == Group::State::AtBarrier);
  };
  if (!first.machine->code.instructions[pc].out.empty() || !std::ranges::all_of(block.warps, waitsThere)) return false;
  for (Warp& warp : block.warps) {
    if (!warp.groups.empty()) warp.groups[0] = {pc + 1, warp.groups[0].lanes};
    warp.arrived[barrier] = 0;
  }
  block.arrived[barrier] = 0;
  noteBlockBarrier(block);
  return true;
}

}  // namespace

bool releaseBarriers(Block& block) {
  bool released = block.cluster != nullptr && resumeWaits(block);
  for (uint32_t barrier = 0; barrier < block.barriersUsed; ++barrier) {
    uint32_t& arrived = block.arrived[barrier];
    if (arrived == 0 || !isComplete(block, barrier)) continue;
    released = true;
    if (releaseAllTogether(block, barrier)) continue;
    std::vector<Waiter> waiters = waitersAt(block, barrier);
    arrived = threadsOf(waiters);
    if (!waiters.empty()) separateDivergent(waiters);
    arrived -= threadsOf(waiters);
    shareVotes(waiters);
    for (const auto& [warp, group, instruction] : waiters) {
      *group = {group->pc + 1, group->lanes};
      for (Listener* listener : warp->machine->listeners.of(Topic::Barriers))
        listener->leftBarrier(*warp, instruction->pc, group->lanes);
    }
    orderAccesses(block, barrier, waiters);
    forgetArrivals(block, barrier, arrived != 0);
  }
  return released;
}

}  // namespace launchlab::sim
