#include "core/engine/debug/variable_follower.h"

#include "core/sim/place.h"

namespace launchlab::engine {
namespace {

uint64_t lowBytesOf(uint64_t bits, size_t bytes) {
  return bytes < sizeof bits ? bits & ((uint64_t{1} << (8 * bytes)) - 1) : bits;
}

uint64_t registerOf(sim::Warp& warp, sim::RegisterSlot slot, unsigned lane) {
  const sim::Registers registers = warp.registers();
  if (slot.bytes == 0) return (registers.predicate(slot.slot) >> lane) & 1;
  return slot.bytes == 8 ? registers.lanes<uint64_t>(slot.slot)[lane] : registers.lanes<uint32_t>(slot.slot)[lane];
}

/// With no check and no report. Nothing for what is outside every array, or was never written.
std::optional<uint64_t> peek(sim::Warp& warp, unsigned lane, uint64_t address, size_t bytes) {
  namespace layout = sim::address;
  uint64_t bits = 0;
  if (const sim::Stack& stack = warp.stacks[lane]; layout::isLocal(address)) {
    if (layout::frameDepth(address) >= stack.frames.size()) return std::nullopt;
    const sim::Frame& frame = stack.frames[layout::frameDepth(address)];
    const bool inParameters = layout::inParameters(address);
    const uint64_t offset = address - layout::ofFrame(layout::frameDepth(address), inParameters);
    const uint64_t room = inParameters ? frame.function->parameterBytes : frame.function->localBytes;
    const uint64_t at = frame.base + (inParameters ? frame.function->localBytes : 0) + offset;
    if (offset > room || bytes > room - offset || stack.state[at] != sim::defined) return std::nullopt;
    std::memcpy(&bits, &stack.bytes[at], bytes);
    return bits;
  }
  const sim::Region* region = regionNear(warp, address);
  const uint64_t offset = region != nullptr ? offsetIn(*region, address) : 0;
  if (region == nullptr || !region->holds(region->address + offset, bytes) || !region->isDefined(offset, bytes))
    return std::nullopt;
  std::memcpy(&bits, &region->data[offset], bytes);
  return bits;
}

std::optional<uint64_t> valueIn(sim::Warp& warp, unsigned lane, const ValueHome& home, uint64_t offset, size_t bytes) {
  using enum ValueHome::Kind;
  if (home.kind == Register || home.kind == Constant) {
    const bool isUndefined = home.kind == Register && !warp.undefinedLanes.empty() &&
                             ((warp.undefinedLanes[home.slot.slot / sim::slotBytes] >> lane) & 1) != 0;
    if (offset >= sizeof(uint64_t) || isUndefined) return std::nullopt;
    return lowBytesOf((home.kind == Register ? registerOf(warp, home.slot, lane) : home.number) >> (8 * offset), bytes);
  }
  if (home.kind == None) return std::nullopt;
  uint64_t start = home.kind == AtRegister ? registerOf(warp, home.slot, lane) : 0;
  if (home.kind == Frame || home.kind == FrameParameters)
    start = sim::address::ofFrame(warp.stacks[lane].frames.size() - 1, home.kind == FrameParameters);
  return peek(warp, lane, start + home.number + offset, bytes);
}

}  // namespace

VariableFollower::State& VariableFollower::stateOf(uint32_t variable) {
  std::unique_ptr<State>& state = m_states[variable];
  if (state) return *state;
  const ValueHome::Kind kind = m_symbols.sources[variable].home.kind;
  if (kind == ValueHome::Kind::Frame || kind == ValueHome::Kind::FrameParameters) m_inFrames.push_back(variable);
  return *(state = std::make_unique<State>());
}

void VariableFollower::set(State& state, unsigned lane, std::optional<uint64_t> value) {
  const sim::Mask bit = 1U << lane;
  if (value ? (state.set & bit) != 0 && state.values[lane] == *value : (state.set & bit) == 0) return;
  state.values[lane] = value.value_or(0);
  state.set = value ? state.set | bit : state.set & ~bit;
  state.isRecorded = false;
}

void VariableFollower::read(sim::Warp& warp, uint32_t variable, const ValueHome& home, sim::Mask lanes) {
  State& state = stateOf(variable);
  const uint64_t offset = m_symbols.sources[variable].offset;
  const size_t bytes = sizeOf(m_symbols.variables[variable].number);
  if (home.kind != ValueHome::Kind::Register || home.slot.bytes != bytes || bytes < 4 || offset != 0 ||
      !warp.undefinedLanes.empty())
    return sim::forEachLane(lanes, [&](unsigned lane) { set(state, lane, valueIn(warp, lane, home, offset, bytes)); });
  // Most are whole registers, and most of those have not changed.
  uint64_t differs = lanes & ~state.set;
  const auto take = [&](const auto* values) {
    sim::forEachLane(lanes,
                     [&](unsigned lane) { differs |= std::exchange(state.values[lane], values[lane]) ^ values[lane]; });
  };
  if (bytes == 4)
    take(warp.registers().lanes<uint32_t>(home.slot.slot));
  else
    take(warp.registers().lanes<uint64_t>(home.slot.slot));
  state.set |= lanes;
  state.isRecorded = state.isRecorded && differs == 0;
}

void VariableFollower::latch(sim::Warp& warp, uint32_t pc, sim::Mask lanes) {
  for (const Latch& moved : m_symbols.latches[pc])
    for (uint32_t variable = moved.first; variable < moved.end; ++variable) read(warp, variable, moved.home, lanes);
}

void VariableFollower::record(sim::Warp& warp, uint32_t pc, Recording& recording) {
  const DebugStep& step = recording.steps[recording.steps.size() - 1];
  for (uint32_t scope = step.scope, inner = UINT32_MAX; scope != inner;
       inner = std::exchange(scope, m_symbols.scopes[scope].parent)) {
    for (const uint32_t variable : m_symbols.scopes[scope].variables) {
      const VariableSource& source = m_symbols.sources[variable];
      State& state = stateOf(variable);
      const bool isInRegister =
          source.home.kind == ValueHome::Kind::Register || source.home.kind == ValueHome::Kind::AtRegister;
      if (isInRegister && (pc >= source.setAt || (state.set & step.lanes) != 0))
        read(warp, variable, pc >= source.setAt ? source.home : ValueHome{}, step.lanes);
      if (!isInRegister && source.home.kind != ValueHome::Kind::None)
        read(warp, variable, source.home, step.lanes & ~std::exchange(state.fresh, state.fresh | step.lanes));
      if (std::exchange(state.isRecorded, true)) continue;
      recording.changes.add({static_cast<uint32_t>(recording.steps.size() - 1), variable, state.set,
                             recording.pool.add(state.values, state.set)});
    }
  }
}

void VariableFollower::noteStoreToStack(const sim::AccessEvent& event) {
  int64_t lowest = INT64_MAX;
  int64_t highest = INT64_MIN;
  sim::forEachLane(event.lanes, [&](unsigned lane) {
    lowest = std::min(lowest, event.offsets[lane]);
    highest = std::max(highest, event.offsets[lane]);
  });
  for (const uint32_t variable : m_inFrames) {
    const VariableSource& source = m_symbols.sources[variable];
    const auto at = static_cast<int64_t>(source.home.number + source.offset);
    if (at + 8 > lowest && at < highest + event.access.bytes) m_states[variable]->fresh &= ~event.lanes;
  }
}

void VariableFollower::keepForRecursion(uint32_t entry, unsigned lane, const sim::Code& code) {
  uint32_t end = code.instructions.size();
  for (const auto& [address, function] : code.functions)
    if (function.entry > entry) end = std::min(end, function.entry);
  std::vector<Kept>& kept = m_kept[lane].emplace_back();
  for (uint32_t pc = entry; pc < end; ++pc) {
    for (const Latch& moved : m_symbols.latches[pc]) {
      for (uint32_t variable = moved.first; variable < moved.end; ++variable) {
        const State& state = stateOf(variable);
        kept.push_back({variable, ((state.set >> lane) & 1) != 0 ? std::optional(state.values[lane]) : std::nullopt});
      }
    }
  }
}

void VariableFollower::crossFrames(sim::Warp& warp, const sim::Instruction& instruction, sim::Mask lanes) {
  const sim::Code& code = warp.machine->code;
  lanes &= warp.registers().predicate(instruction.guard) ^ instruction.guardFlip;
  for (const uint32_t variable : m_inFrames) m_states[variable]->fresh &= ~lanes;
  sim::forEachLane(lanes, [&](unsigned lane) {
    const std::vector<sim::Frame>& frames = warp.stacks[lane].frames;
    if (instruction.flow == sim::Flow::Call) {
      const auto callee = code.functions.find(warp.registers().lanes<uint64_t>(instruction.in[0])[lane]);
      if (callee != code.functions.end() && std::ranges::count(frames, &callee->second, &sim::Frame::function) != 0)
        keepForRecursion(callee->second.entry, lane, code);
    } else if (frames.back().savedRegisters) {
      for (const auto& [variable, value] : m_kept[lane].back()) set(*m_states[variable], lane, value);
      m_kept[lane].pop_back();
    }
  });
}

}  // namespace launchlab::engine
