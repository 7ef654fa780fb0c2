#include "core/sim/decode/decoder.h"
#include "core/sim/decode/paths.h"

namespace launchlab::sim {
namespace {

/// Instructions that are entered only at the first and left only at the last.
struct BasicBlock {
  std::vector<uint32_t> before;
  bool isEntry = false;
  /// The slots, plus one, for which the search has been here and for which it writes.
  uint32_t seenFor = 0;
  uint32_t writesFor = 0;
};

/// By slot number.
struct SlotPlaces {
  bool isWritten = false;
  std::vector<uint32_t> surelyWrittenIn;
  /// Before anything in that basic block has surely written it.
  std::vector<uint32_t> readIn;
};

bool reachesAnEntry(std::vector<BasicBlock>& blocks, const SlotPlaces& places, uint32_t mark) {
  for (const uint32_t block : places.surelyWrittenIn) blocks[block].writesFor = mark;
  for (std::vector<uint32_t> open = places.readIn; !open.empty();) {
    BasicBlock& block = blocks[open.back()];
    open.pop_back();
    if (std::exchange(block.seenFor, mark) == mark) continue;
    if (block.isEntry) return true;
    for (const uint32_t before : block.before)
      if (blocks[before].writesFor != mark) open.push_back(before);
  }
  return false;
}

}  // namespace

void findUnsetRegisters(Code& code) {
  const std::vector<bool> isTarget = jumpTargetsOf(code);
  std::vector<uint32_t> blockAt;
  blockAt.reserve(code.instructions.size());
  std::vector<SlotPlaces> slots(code.initialRegisters.size());
  uint32_t current = 0;
  for (const Instruction& instruction : code.instructions) {
    current += isTarget[instruction.pc] ? 1 : 0;
    blockAt.push_back(current);
    const auto noteRead = [&](Slot slot) {
      SlotPlaces& places = slots[slot / slotBytes];
      if (places.surelyWrittenIn.empty() || places.surelyWrittenIn.back() != current) places.readIn.push_back(current);
    };
    noteRead(instruction.guard);
    std::ranges::for_each(instruction.in, noteRead);
    for (const Slot slot : instruction.out) {
      slots[slot / slotBytes].isWritten = true;
      if (instruction.guard == 0) slots[slot / slotBytes].surelyWrittenIn.push_back(current);
    }
    current += instruction.flow != Flow::Next ? 1 : 0;
  }

  std::vector<BasicBlock> blocks(current + 1);
  for (const auto& [address, function] : code.functions) blocks[blockAt[function.entry]].isEntry = true;
  for (uint32_t pc = 0; const std::vector<uint32_t>& successors : successorsOf(code)) {
    for (const uint32_t next : successors)
      if (next <= pc || blockAt[next] != blockAt[pc]) blocks[blockAt[next]].before.push_back(blockAt[pc]);
    ++pc;
  }
  for (uint32_t number = 0; number < slots.size(); ++number)
    if (slots[number].isWritten && reachesAnEntry(blocks, slots[number], number + 1))
      code.readBeforeWritten.push_back(number * slotBytes);
}

}  // namespace launchlab::sim
