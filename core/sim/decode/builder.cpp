#include "core/sim/decode/builder.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/sim/address.h"
#include "core/sim/device/clocks.h"
#include "core/sim/machine.h"

namespace launchlab::sim {
namespace {

template <class From, class To>
void resize(Registers registers, const Instruction& instruction, Mask active, Warp& /*warp*/) {
  const From* from = registers.lanes<From>(instruction.in[0]);
  To* to = registers.lanes<To>(instruction.out[0]);
  const auto offset = static_cast<To>(instruction.offset);
  forEachLane(active, [&](unsigned lane) { to[lane] = static_cast<To>(from[lane]) + offset; });
}

void negate(Registers registers, const Instruction& instruction, Mask /*active*/, Warp& /*warp*/) {
  registers.predicate(instruction.out[0]) = ~registers.predicate(instruction.in[0]);
}

/// `offset` is the address that the variable would have in the outermost frame.
void frameAddress(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  forEachLane(active, [&](unsigned lane) {
    const uint64_t frame = address::ofFrame(warp.stacks[lane].frames.size() - 1, false) - address::ofFrame(0, false);
    registers.lanes<uint64_t>(instruction.out[0])[lane] = instruction.offset + frame;
  });
}

}  // namespace

void Builder::begin(const ptx::Statement& statement, uint32_t site, int ptxLine) {
  m_statement = &statement;
  m_ptxLine = ptxLine;
  m_temporariesUsed.clear();
  m_afterwards.clear();
  m_blank = {.site = site};
  if (statement.guard) {
    const std::optional<Meaning> guard = m_names.find(statement.guard->name);
    if (!guard || guard->kind != Meaning::Kind::Register || guard->bytes != 0)
      throw InputError(fmt::format("PTX line {}: '{}' is not a predicate.", ptxLine, statement.guard->name));
    m_blank.guard = guard->value;
    m_blank.guardFlip = statement.guard->negated ? allLanes : 0;
  }
  m_next = m_blank;
}

const ptx::Operand& Builder::operand(size_t position) const {
  if (position >= m_statement->operands.size())
    throw InputError(fmt::format("PTX line {}: {} needs more operands.", m_ptxLine, m_statement->text));
  return m_statement->operands[position];
}

void Builder::refuse(std::string_view what) const {
  const Site& site = m_code.sites[m_blank.site];
  const std::string place =
      site.line != 0 ? fmt::format("{}:{}", site.file, site.line) : fmt::format("PTX line {}", m_ptxLine);
  throw UnsupportedError(fmt::format("{}: the simulator does not support '{}'.", place, what));
}

RegisterSlot Builder::temporary(uint32_t width) {
  std::vector<RegisterSlot>& slots = m_temporaries[width];
  if (m_temporariesUsed[width] == slots.size()) slots.push_back(m_registers.allocate(width));
  return slots[m_temporariesUsed[width]++];
}

RegisterSlot Builder::prepare(Handler handler, std::vector<Slot> inputs, uint32_t width, uint64_t offset) {
  const RegisterSlot result = temporary(width);
  m_code.instructions.push_back(
      {handler, std::move(inputs), {result.slot}, 0, offset, m_blank.guard, m_blank.guardFlip});
  return result;
}

RegisterSlot Builder::valueOf(const ptx::Operand& operand, uint32_t width) {
  if (const Handler readClock = clockNamed(operand.name)) {
    const RegisterSlot time = prepare(readClock, {}, 8);
    m_code.instructions.back().site = m_blank.site;
    m_code.instructions.back().effect = Effect::AsksTheWarp;
    // Any guard keeps it out of the hot loop, which counts only afterwards. A run that pauses then tells the same time.
    if (m_blank.guard == 0) m_code.instructions.back().guard = m_registers.constant(allLanes, 0);
    return time;
  }
  const std::optional<Meaning> meaning = m_names.find(operand.name);
  if (!meaning) refuse(operand.name);
  if (meaning->kind == Meaning::Kind::Address)
    return {m_registers.constant(meaning->value + operand.bits, width), width};
  if (meaning->kind != Meaning::Kind::Register)
    return prepare(frameAddress, {}, 8,
                   address::ofFrame(0, meaning->kind == Meaning::Kind::Parameter) + meaning->value + operand.bits);
  const RegisterSlot held{static_cast<Slot>(meaning->value), meaning->bytes};
  if (operand.bits == 0 || held.bytes == 0) return held;
  return prepare(held.bytes == 8 ? resize<uint64_t, uint64_t> : resize<uint32_t, uint32_t>, {held.slot}, held.bytes,
                 operand.bits);
}

void Builder::in(const ptx::Operand& operand, std::string_view type) {
  const uint32_t width = widthOf(type);
  if (operand.kind == ptx::Operand::Kind::List) unsupported();
  if (operand.kind != ptx::Operand::Kind::Name || operand.name == "_") {
    m_next.in.push_back(m_registers.constant(literalBits(operand, type), width));
    return;
  }
  RegisterSlot value = valueOf(operand, width);
  if ((value.bytes == 0) != (width == 0) || (operand.negated && width != 0)) unsupported();
  if (operand.negated) value = prepare(negate, {value.slot}, 0);
  if (value.bytes != width)
    value = prepare(width == 8 ? resize<uint32_t, uint64_t> : resize<uint64_t, uint32_t>, {value.slot}, width);
  m_next.in.push_back(value.slot);
}

void Builder::out(const ptx::Operand& operand, std::string_view type) {
  const uint32_t width = widthOf(type);
  if (operand.name == "_") {
    m_next.out.push_back(temporary(width).slot);
    return;
  }
  const std::optional<Meaning> target = m_names.find(operand.name);
  if (!target || target->kind != Meaning::Kind::Register || (target->bytes == 0) != (width == 0)) unsupported();
  m_next.out.push_back(target->bytes == width ? target->value : temporary(width).slot);
  if (target->bytes == width) return;
  const Handler widen = type.starts_with('s') ? resize<int32_t, uint64_t> : resize<uint32_t, uint64_t>;
  m_afterwards.push_back({width == 8 ? resize<uint64_t, uint32_t> : widen,
                          {m_next.out.back()},
                          {static_cast<Slot>(target->value)},
                          0,
                          0,
                          m_blank.guard,
                          m_blank.guardFlip});
}

bool Builder::isWide(const ptx::Operand& operand) {
  const std::optional<Meaning> meaning = m_names.find(operand.name);
  return meaning && meaning->kind == Meaning::Kind::Register && meaning->bytes == 8;
}

bool Builder::isPredicate(const ptx::Operand& operand) {
  const std::optional<Meaning> meaning = operand.name.empty() ? std::nullopt : m_names.find(operand.name);
  return meaning && meaning->kind == Meaning::Kind::Register && meaning->bytes == 0;
}

ptx::Operand Builder::hiddenRegister(std::string_view name) {
  m_names.declareHidden(name);
  return {.kind = ptx::Operand::Kind::Name, .name = name};
}

Instruction& Builder::emit(Handler run, uint64_t flags) {
  std::vector<Instruction>& instructions = m_code.instructions;
  const size_t position = instructions.size();
  m_next.run = run;
  m_next.flags = flags;
  instructions.push_back(std::exchange(m_next, m_blank));
  instructions.insert(instructions.end(), m_afterwards.begin(), m_afterwards.end());
  m_afterwards.clear();
  return instructions[position];
}

}  // namespace launchlab::sim
