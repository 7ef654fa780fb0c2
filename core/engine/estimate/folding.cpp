#include <algorithm>
#include <map>

#include "core/engine/estimate/lowered_kernel.h"

namespace launchlab::engine::estimate {
namespace {

using sim::Instruction;
using sim::Slot;

constexpr int widestAlignment = 4;

class Folder {
 public:
  explicit Folder(LoweredKernel& kernel)
      : m_code(kernel.code.instructions), m_operations(kernel.operations), m_slots(kernel.widths.size()) {
    for (uint32_t pc = 0; pc < m_code.size(); ++pc) {
      for (const Slot slot : m_code[pc].out) at(slot).writers.push_back(pc);
      for (const Slot slot : m_code[pc].in) at(slot).readers.push_back(pc);
      at(m_code[pc].guard).readers.push_back(pc);
    }
    for (size_t number = 0; number < m_slots.size(); ++number)
      if (m_slots[number].writers.empty())
        m_slots[number].constant = *reinterpret_cast<const uint32_t*>(&kernel.code.initialRegisters[number]);
    for (const sim::SpecialRegister& special : kernel.code.specialRegisters) {
      at(special.slot).constant.reset();
      at(special.slot).differsByLane = special.byLane;
    }
  }

  void fold() {
    std::vector<bool> hasAbsorbed(m_code.size());
    for (uint32_t pc = 0; pc < m_code.size(); ++pc) {
      Operation& operation = m_operations[pc];
      const Instruction& instruction = m_code[pc];
      // Constant memory at a fixed address is an operand.
      if (operation.role == Role::Load && operation.isReadOnly && at(instruction.in[0]).constant) operation = {};
      if (operation.role != Role::Compute || instruction.out.empty() || hasAbsorbed[pc]) continue;
      const Facts& result = at(instruction.out[0]);
      if (result.writers.size() != 1 || result.readers.empty()) continue;
      const auto absorbs = [&](uint32_t reader) { return !hasAbsorbed[reader] && canAbsorb(reader, pc); };
      if (!std::all_of(result.readers.begin(), result.readers.end(), absorbs)) continue;
      for (const uint32_t reader : result.readers) absorb(reader, operation, hasAbsorbed);
      operation.foldAway();
    }
    findAlignments();
    findCombinableAtomics();
    findLanePickers();
    mergeSharedAccesses();
  }

 private:
  struct Facts {
    std::vector<uint32_t> writers;
    std::vector<uint32_t> readers;
    std::optional<uint32_t> constant;
    /// How many low bits are known to be zero.
    int zeros = widestAlignment;
    bool differsByLane = false;
  };

  Facts& at(Slot slot) { return m_slots[numberOf(slot)]; }

  bool canAbsorb(uint32_t reader, uint32_t pc) {
    const Operation& into = m_operations[reader];
    const Instruction& instruction = m_code[pc];
    const bool isOnlyUse = at(instruction.out[0]).readers.size() == 1;
    const bool adds = into.role == Role::Compute && into.form == Form::Add;
    switch (m_operations[pc].form) {
      case Form::Multiply: return adds && m_operations[pc].instructions == 1;
      case Form::ShiftLeft: return adds && at(instruction.in[1]).constant;
      case Form::Add:
        return (adds && isOnlyUse) || ((into.reads() || into.writes()) && m_code[reader].in[0] == instruction.out[0] &&
                                       at(instruction.in[1]).constant);
      case Form::And:
      case Form::Logic: return isOnlyUse && (into.form == Form::And || into.form == Form::Logic);
      case Form::Compare: return isOnlyUse && into.form == Form::PredicateLogic;
      case Form::FloatMultiply: return into.form == Form::FloatAdd;
      default: return false;
    }
  }

  void absorb(uint32_t reader, const Operation& absorbed, std::vector<bool>& hasAbsorbed) {
    Operation& into = m_operations[reader];
    hasAbsorbed[reader] = true;
    if (absorbed.form != Form::Multiply) return;
    into.pipe = absorbed.pipe;
    into.instructions = absorbed.instructions;
    into.busy = absorbed.busy;
    into.latency = absorbed.latency;
  }

  int zerosOf(uint32_t pc) {
    const std::vector<Slot>& in = m_code[pc].in;
    const auto zeros = [&](size_t position) { return position < in.size() ? at(in[position]).zeros : 0; };
    if (m_operations[pc].role != Role::Compute) return 0;
    switch (m_operations[pc].form) {
      case Form::Copy: return zeros(0);
      case Form::Add:
      case Form::Logic: return std::min(zeros(0), zeros(1));
      case Form::And: return std::max(zeros(0), zeros(1));
      case Form::Multiply: return zeros(0) + zeros(1);
      case Form::MultiplyAdd: return std::min(zeros(0) + zeros(1), zeros(2));
      case Form::ShiftLeft: return zeros(0) + static_cast<int>(at(in[1]).constant.value_or(0) % 64);
      default: return 0;
    }
  }

  void findAlignments() {
    for (Facts& slot : m_slots)
      if (slot.writers.empty()) slot.zeros = std::min(std::countr_zero(slot.constant.value_or(1)), widestAlignment);
    for (bool changed = true; changed;) {
      changed = false;
      for (uint32_t pc = 0; pc < m_code.size(); ++pc) {
        for (const Slot slot : m_code[pc].out) {
          const int zeros = std::min(at(slot).zeros, zerosOf(pc));
          changed = std::exchange(at(slot).zeros, zeros) != zeros || changed;
        }
      }
    }
  }

  void findCombinableAtomics() {
    const auto differs = [&](Slot slot) { return at(slot).differsByLane; };
    for (bool changed = true; std::exchange(changed, false);) {
      for (uint32_t pc = 0; pc < m_code.size(); ++pc) {
        const Instruction& instruction = m_code[pc];
        if (m_operations[pc].role == Role::Atomic && differs(instruction.in[0])) m_operations[pc].isCombinable = false;
        if (m_operations[pc].role != Role::Atomic &&
            std::none_of(instruction.in.begin(), instruction.in.end(), differs))
          continue;
        for (const Slot slot : instruction.out) changed = !std::exchange(at(slot).differsByLane, true) || changed;
      }
    }
  }

  void findLanePickers() {
    const auto compares = [&](uint32_t reader) { return m_operations[reader].form == Form::Compare; };
    for (uint32_t pc = 0; pc < m_code.size(); ++pc) {
      if (!m_operations[pc].divides) continue;
      const Facts& result = at(m_code[pc].out.at(0));
      m_operations[pc].picksLanes = result.differsByLane && std::ranges::all_of(result.readers, compares);
    }
  }

  /// By their constant offset.
  using Neighbours = std::map<uint64_t, uint32_t>;

  void mergeSharedAccesses() {
    std::vector<bool> isTarget(m_code.size() + 1);
    for (const Instruction& instruction : m_code)
      if (instruction.flow == sim::Flow::Branch) isTarget[instruction.offset] = true;
    std::map<std::pair<Slot, uint16_t>, Neighbours> groups;
    Role role = Role::Load;
    for (uint32_t pc = 0; pc < m_code.size(); ++pc) {
      const Operation& operation = m_operations[pc];
      if (isTarget[pc] || m_code[pc].flow != sim::Flow::Next || (operation.isShared && operation.role != role)) {
        for (const auto& [key, neighbours] : std::exchange(groups, {}))
          merge(neighbours, key.second, at(key.first).zeros);
      }
      if (!operation.isShared) continue;
      role = operation.role;
      if (!operation.isStrong && m_code[pc].guard == 0 && operation.bytes >= 4 &&
          at(m_code[pc].in[0]).writers.size() < 3)
        groups[{m_code[pc].in[0], operation.bytes}].emplace(m_code[pc].offset, pc);
    }
  }

  void merge(Neighbours neighbours, uint64_t bytes, int zeros) {
    for (uint64_t width = uint64_t{1} << zeros; width > bytes; width /= 2) {
      for (const auto& [offset, first] : Neighbours(neighbours)) {
        bool isWhole = offset % width == 0;
        for (uint64_t next = offset; isWhole && next < offset + width; next += bytes)
          isWhole = neighbours.contains(next);
        if (!isWhole) continue;
        for (uint64_t next = offset + bytes; next < offset + width; next += bytes) {
          m_operations[neighbours[next]].foldAway();
          neighbours.erase(next);
        }
        m_operations[first].bytes = width;
        neighbours.erase(offset);
      }
    }
  }

  const std::vector<Instruction>& m_code;
  std::vector<Operation>& m_operations;
  std::vector<Facts> m_slots;
};

}  // namespace

void foldInstructions(LoweredKernel& kernel) { Folder(kernel).fold(); }

}  // namespace launchlab::engine::estimate
