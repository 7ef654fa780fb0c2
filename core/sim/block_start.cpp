#include "core/sim/block_start.h"

#include "core/base/memory_units.h"
#include "core/sim/address.h"
#include "core/sim/calls.h"
#include "core/sim/checks/ordering.h"
#include "core/sim/side_by_side/stretches.h"

namespace launchlab::sim {
namespace {

/// A register that nothing has set holds what another block left, as on a GPU, but the same whichever ran before.
void leaveGarbage(Warp& warp) {
  constexpr char garbage = 0x5A;
  const Code& code = warp.machine->code;
  for (const Slot slot : code.readBeforeWritten)
    std::memset(warp.registers().base + slot, warp.block->number == 0 ? 0 : garbage,
                code.slotWidths[slot / slotBytes] == 8 ? 2 * slotBytes : slotBytes);
}

void beginWarp(Warp& warp) {
  const Code& code = warp.machine->code;
  warp.alive = allLanes >> (laneCount - std::min(laneCount, warp.block->threadsAlive - warp.threadOf(0)));
  warp.groups = {{code.kernel->entry, warp.alive}};
  warp.undefinedLanes.clear();
  warp.arrived = {};
  warp.polled = false;
  warp.postponed.resize(code.postponedLoads.size());
  for (PostponedRead& read : warp.postponed) read.lanes = 0;
  for (const SpecialRegister& special : code.specialRegisters) {
    if (special.isSameInEveryBlock && warp.hasRunBefore) continue;  // a block's storage is used again
    uint32_t* lanes = warp.registers().lanes<uint32_t>(special.slot);
    if (!special.byLane) std::fill_n(lanes, laneCount, special.value(warp, 0));
    for (unsigned lane = 0; lane < laneCount && special.byLane; ++lane) lanes[lane] = special.value(warp, lane);
  }
  if (!std::exchange(warp.hasRunBefore, true) && warp.machine->stretches != nullptr)
    warp.machine->stretches->prepare(warp);
  leaveGarbage(warp);
  if (code.usesFrames)
    for (Stack& stack : warp.stacks) resetStack(stack, *code.kernel);
  for (Listener* listener : warp.machine->listeners.of(Topic::Warps)) listener->warpBegan(warp);
}

}  // namespace

std::unique_ptr<Block> makeBlock(Machine& machine) {
  auto block = std::make_unique<Block>();
  block->warps.resize(ceilDiv(volume(machine.config.block), laneCount));
  for (uint32_t index = 0; Warp & warp : block->warps)
    warp = {.machine = &machine, .block = block.get(), .index = index++, .storage = machine.code.initialRegisters};
  block->shared.reserve(machine.code.sharedArrays.size());
  for (const SharedArray& array : machine.code.sharedArrays) {
    Region& region =
        block->shared.emplace_back(array.name, array.bytes != 0 ? array.bytes : machine.config.shared, true);
    region.address = address::genericOfShared(array.address);
    region.isReserved = array.isReserved;
    region.skew = array.address % widestAccess;
  }
  return block;
}

void beginBlock(Block& block, uint64_t turn, uint64_t number) {
  const Machine& machine = *block.warps[0].machine;
  block.turn = turn;
  block.number = number;
  block.threadsAlive = volume(machine.config.block);
  block.arrived = {};
  block.time = {};
  block.rank = turn % volume(machine.cluster);
  block.cluster = nullptr;
  noteBlockStart(block);
  for (Region& array : block.shared) {
    array.shadow.flights = nullptr;
    std::memset(&array.data[0], 0, array.bytes);
    if (machine.checks && !array.isReserved) array.markAll(neverWritten);
  }
  for (Warp& warp : block.warps) beginWarp(warp);
}

}  // namespace launchlab::sim
