#include "core/sim/checks/race_report.h"

#include <fmt/core.h>

#include "core/sim/cluster.h"
#include "core/sim/decode/paths.h"

namespace launchlab::sim {
namespace {

enum Reach : uint8_t { OneWarp, OneBlock, OneCluster, TwoBlocks };

Reach reachOf(const Race& race) {
  if (!isOfBlock(race.past, *race.warp.block)) return isOfCluster(race.past, race.warp) ? OneCluster : TwoBlocks;
  return race.past.threadInBlock() / laneCount == race.warp.index ? OneWarp : OneBlock;
}

bool separates(const Instruction& instruction, Reach reach) {
  return instruction.flow == Flow::BlockBarrier ||
         (reach == OneWarp && instruction.flow == Flow::WarpSync && instruction.effect == Effect::Orders);
}

/// A barrier stands between the two lines within a round, and none between `later` and the next round's `earlier`.
/// An unrolled loop has a copy of each for every round, so a round's order is that of their first copies.
bool crossesRounds(const Code& code, const Instruction& earlier, const Instruction& later, Reach reach) {
  const auto isBarrier = [&](const Instruction& instruction) { return separates(instruction, reach); };
  const auto firstCopy = [&](const Instruction& of) {
    return std::ranges::find_if(code.instructions, [&](const Instruction& other) {
      return other.site == of.site && other.effect == of.effect && other.space == of.space;
    });
  };
  return firstCopy(earlier) < firstCopy(later) && std::any_of(firstCopy(earlier), firstCopy(later), isBarrier) &&
         leadsTo(code, later.pc, earlier.pc, isBarrier) && !leadsTo(code, earlier.pc, later.pc, isBarrier);
}

std::string barrierRemedy(const Race& race, const Instruction& past, const Instruction& now) {
  const Code& code = race.warp.machine->code;
  const Reach reach = reachOf(race);
  if (reach == TwoBlocks) return "Blocks run in any order: use an atomic, or a separate launch";
  if (reach == OneCluster)
    return "They are blocks of one cluster, and __syncthreads() holds back only its own: put cluster.sync() between "
           "them, or an mbarrier that one arrives at and the other waits on";
  if (const Cluster* cluster = race.warp.block->cluster.get(); cluster != nullptr && !cluster->mbarriers.empty())
    return "An mbarrier orders only what a thread did before its own arrival, and only for those who wait for that "
           "phase: arrive after the one access and wait before the other, or put __syncthreads() between them";
  const char* barrier = reach == OneWarp ? "__syncwarp() or __syncthreads()" : "__syncthreads()";
  for (const auto& [earlier, later] : {std::pair(&past, &now), std::pair(&now, &past)})
    if (crossesRounds(code, *earlier, *later, reach))
      return fmt::format(
          "They are in different rounds of a loop: one thread is back on {} while another is still on {}. Put {} at "
          "the end of each round",
          lineOf(race.warp, earlier->site), lineOf(race.warp, later->site), barrier);
  const auto isBarrier = [&](const Instruction& instruction) { return separates(instruction, reach); };
  if (leadsTo(code, past.pc, now.pc, isBarrier) && leadsTo(code, now.pc, past.pc, isBarrier))
    return fmt::format(
        "Their loop has no barrier, so one thread can be rounds ahead of another. Put {} between them, "
        "and between rounds",
        barrier);
  return fmt::format("Put {} between them, or use an atomic", barrier);
}

/// Where a block has more threads than a tensor has elements, Triton gives several of them the same element. All of
/// them load it, and then one or all store it.
bool isBetweenCopies(const Race& race) {
  if (reachOf(race) > OneBlock) return false;
  if (race.writes && race.pastWrote) return race.isSameValue;
  const auto [load, store] = race.writes ? std::pair(race.past, race.now) : std::pair(race.now, race.past);
  return !race.region.isShared && load.pc() < store.pc();
}

const char* remedyInTriton(const Race& race) {
  if (reachOf(race) > OneBlock)
    return "Programs run in any order: give each its own elements, with a mask, or use an atomic such as tl.atomic_add";
  return race.past.pc() == race.now.pc() ? "The store names one element twice: mask one, or use an atomic"
                                         : "Put tl.debug_barrier() between them";
}

std::string remedy(const Race& race, const Instruction& past, const Instruction& now) {
  if (race.warp.machine->code.isFromTriton) return remedyInTriton(race);
  const bool pastIsAtomic = race.past.strength() == Strength::Atomic;
  const bool nowIsAtomic = race.now.strength() == Strength::Atomic;
  if (past.effect == Effect::CopiesAsync && reachOf(race) != TwoBlocks)
    return "That is an asynchronous copy, and lasts until it is waited for: wait first, and then put a barrier";
  if (past.updates && now.updates) {
    const char* lost =
        "Each reads it and writes it back, so one update can be lost. Use atomicAdd, or the atomic that "
        "matches the operation";
    return past.site == now.site || reachOf(race) >= OneCluster
               ? lost
               : fmt::format("{}. If they are meant to take turns: {}", lost, barrierRemedy(race, past, now));
  }
  if (reachOf(race) >= OneCluster && race.past.strength() != Strength::Plain &&
      race.now.strength() != Strength::Plain && (pastIsAtomic || nowIsAtomic))
    return "An atomic that is scoped to a block is not atomic between blocks: use the one without _block";
  if (reachOf(race) != TwoBlocks) return barrierRemedy(race, past, now);
  const BlockClock& clock = race.warp.block->clock;
  if (race.warp.clock.acquired.inGrid != 0)
    return "A fence publishes only what is ordered before it in its own thread: each writer needs __threadfence(), and "
           "then __syncthreads() if another thread sets the flag";
  if (clock.hasFenced() && clock.fence[static_cast<size_t>(Scope::Grid)] == 0)
    return "A fence that is scoped to a block orders nothing between blocks: use __threadfence(), or a separate launch";
  if (pastIsAtomic || nowIsAtomic)
    return "Only one of them is atomic, and no __syncthreads() holds back other blocks: move the plain access to a "
           "separate launch, or to the host";
  return barrierRemedy(race, past, now);
}

}  // namespace

const Instruction& instructionOf(const Code& code, const PastAccess& access) {
  static const Instruction blank;
  return access.pc() == PastAccess::lastPc ? blank : code.instructions[access.pc()];
}

bool hasBlockScope(const Code& code, const PastAccess& a, const PastAccess& b) {
  return instructionOf(code, a).scope == Scope::Block || instructionOf(code, b).scope == Scope::Block;
}

void reportRace(const Race& race) {
  const Warp& warp = race.warp;
  Machine& machine = *warp.machine;
  const Instruction& past = instructionOf(machine.code, race.past);
  const Instruction& now = instructionOf(machine.code, race.now);
  if (machine.code.isFromTriton && isBetweenCopies(race)) return;
  const bool harmless = race.isSameValue && !past.updates && !now.updates;
  Problem problem = race.region.isShared ? Problem::SharedRace : Problem::GlobalRace;
  if (harmless) problem = race.region.isShared ? Problem::SameValueSharedRace : Problem::SameValueGlobalRace;
  const auto describe = [&](Finding& finding) {
    const uint64_t width = elementBytesOf(&race.region, race.access);
    const uint64_t otherBlock = reachOf(race) >= OneCluster ? blockOf(race.past, machine) : warp.block->number;
    finding.buffer = race.region.name;
    const uint64_t offset = race.region.offsetInArray(race.offset);
    finding.index = offset / width;
    if (race.region.blockBytes == 0) finding.limit = race.region.bytes / width;
    if (!machine.origin) {
      finding.otherBlock = coordinatesOf(otherBlock, machine.config.grid);
      finding.otherThread = coordinatesOf(race.past.threadInBlock(), machine.config.block);
    }
    finding.message =
        fmt::format("{} is {} by {} on {}, and {} by {} on {}, with nothing to order them. {}.",
                    elementName(race.region.name, offset, width), race.writes ? "written" : "read",
                    threadName(warp, warp.block->number, warp.threadOf(race.lane)), lineOf(warp, race.access.site),
                    race.pastWrote ? "written" : "read", threadName(warp, otherBlock, race.past.threadInBlock()),
                    lineOf(warp, past.site),
                    harmless ? "Both store the same value, so this may be harmless" : remedy(race, past, now));
  };
  // Between equal reaches a lost update says more.
  const int rank = (2 * reachOf(race)) + (past.updates && now.updates ? 1 : 0);
  machine.reporter.report(problem, warp, race.lane, race.access.site, past.site, describe, rank);
}

}  // namespace launchlab::sim
