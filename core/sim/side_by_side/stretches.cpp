#include "core/sim/side_by_side/stretches.h"

#include "core/sim/decode/paths.h"
#include "core/sim/instructions/families.h"

namespace launchlab::sim {
namespace {

struct SlotUse {
  uint32_t writers = 0;
  uint32_t writtenAt = 0;
  uint32_t firstRead = UINT32_MAX;
  uint32_t lastRead = 0;
  /// Something other than a simple instruction's handler names it.
  bool isPinned = false;
  bool isSameInEveryBlock = false;
};

bool isSimple(const Instruction& instruction) {
  return isStraight(instruction) &&
         (instruction.isLoadOrStore || (onlyComputes(instruction) && instruction.taint < Taint::ByHandler));
}

class StretchMaker {
 public:
  explicit StretchMaker(const Code& code) : m_code(code), m_uses(code.initialRegisters.size()) {
    for (const Instruction& instruction : code.instructions) noteUses(instruction);
    for (SlotUse& use : m_uses) use.isSameInEveryBlock = use.writers == 0;
    for (const SpecialRegister& special : code.specialRegisters)
      at(special.slot).isSameInEveryBlock = special.isSameInEveryBlock;
    for (const Slot slot : code.readBeforeWritten) at(slot).writers = UINT32_MAX;
  }

  [[nodiscard]] bool isUnread(const Instruction& instruction) {
    return std::ranges::all_of(instruction.out, [&](Slot slot) { return at(slot).firstRead == UINT32_MAX; });
  }

  Stretches::Stretch make(uint32_t begin, uint32_t end, std::vector<uint32_t>& hoisted) {
    Stretches::Stretch stretch{begin, end};
    std::map<Slot, Slot> renamed;
    for (uint32_t pc = begin; pc < end; ++pc) {
      const Instruction& instruction = m_code.instructions[pc];
      if (hoists(instruction)) {
        hoisted.push_back(pc);
        continue;
      }
      Instruction& step = stretch.steps.emplace_back(instruction);
      step.run = handlerWithClaims(instruction);
      for (Slot& slot : step.in)
        if (renamed.contains(slot)) slot = renamed[slot];
      for (Slot& slot : step.out)
        if (livesWithin(slot, end)) slot = renamed[slot] = takeSpare(slot);
      // Only now, since a handler may write one result before it has read all its inputs.
      for (const auto* slots : {&instruction.in, &instruction.out})
        for (const Slot slot : *slots)
          if (at(slot).lastRead <= pc)
            if (const auto dead = renamed.extract(slot)) sparesLike(slot).push_back(dead.mapped());
    }
    return stretch;
  }

 private:
  SlotUse& at(Slot slot) { return m_uses[slot / slotBytes]; }

  void noteUses(const Instruction& instruction) {
    const auto noteRead = [&](Slot slot, bool pins) {
      SlotUse& use = at(slot);
      use.firstRead = std::min(use.firstRead, instruction.pc);
      use.lastRead = instruction.pc;
      use.isPinned = use.isPinned || pins;
    };
    for (const Slot slot : instruction.in) noteRead(slot, !isSimple(instruction));
    for (const Slot slot : {instruction.guard, instruction.members}) noteRead(slot, true);
    for (const LoadUse& use : instruction.usesLoads) noteRead(use.condition, true);
    for (const Slot slot : instruction.out) {
      ++at(slot).writers;
      at(slot).writtenAt = instruction.pc;
      at(slot).isPinned = at(slot).isPinned || !isSimple(instruction);
    }
  }

  bool hoists(const Instruction& instruction) {
    // One with no input reads something else, such as the stack's depth.
    const bool isPure = onlyComputes(instruction) && !instruction.in.empty();
    if (!isSimple(instruction) || !(isPure || instruction.loadsParameter) || instruction.afterChecks != nullptr ||
        !std::ranges::all_of(instruction.in, [&](Slot slot) { return at(slot).isSameInEveryBlock; }) ||
        !std::ranges::all_of(instruction.out, [&](Slot slot) { return at(slot).writers == 1; }))
      return false;
    for (const Slot slot : instruction.out) at(slot).isSameInEveryBlock = true;
    return true;
  }

  bool livesWithin(Slot slot, uint32_t end) {
    const SlotUse& use = at(slot);
    return use.writers == 1 && !use.isPinned && use.firstRead > use.writtenAt && use.lastRead < end &&
           m_code.slotWidths[slot / slotBytes] != 0;
  }

  std::vector<Slot>& sparesLike(Slot slot) { return m_spares[m_code.slotWidths[slot / slotBytes]]; }

  /// With none to spare, the value's own slot becomes one.
  Slot takeSpare(Slot own) {
    std::vector<Slot>& spares = sparesLike(own);
    if (spares.empty()) return own;
    const Slot spare = spares.back();
    spares.pop_back();
    return spare;
  }

  const Code& m_code;
  std::vector<SlotUse> m_uses;
  /// By width.
  std::map<uint8_t, std::vector<Slot>> m_spares;
};

}  // namespace

Stretches::Stretches(const Code& code) {
  StretchMaker maker(code);
  const std::vector<bool> isTarget = jumpTargetsOf(code);
  const auto size = static_cast<uint32_t>(code.instructions.size());
  for (uint32_t begin = 0, end = 0; begin < size; begin = std::max(end, begin + 1)) {
    end = begin;
    while (end < size && isStraight(code.instructions[end]) && (end == begin || !isTarget[end])) ++end;
    if (end != begin) m_stretches.push_back(maker.make(begin, end, m_hoisted));
  }
  m_unread.reserve(size);
  for (const Instruction& instruction : code.instructions) m_unread.push_back(maker.isUnread(instruction));
}

void StretchRunner::prepare(Warp& warp) const {
  for (const uint32_t pc : m_hoisted) {
    const Instruction& instruction = warp.machine->code.instructions[pc];
    instruction.run(warp.registers(), instruction, warp.alive, warp);
  }
}

StretchRunner::StretchRunner(const Stretches& stretches, const Code& code)
    : m_hoisted(stretches.hoisted()), m_entries(code.instructions.size()) {
  for (const Stretches::Stretch& stretch : stretches.all()) m_entries[stretch.begin] = {stretch.steps, stretch.end};
}

void StretchRunner::count(Machine& machine) const {
  for (uint32_t begin = 0; const Entry& entry : m_entries) {
    for (uint32_t pc = begin++; pc < entry.end && entry.times != 0; ++pc) {
      LineCost& cost = machine.costs[machine.code.instructions[pc].site];
      cost.instructions += entry.times;
      cost.lanes += entry.lanes;
    }
  }
}

}  // namespace launchlab::sim
