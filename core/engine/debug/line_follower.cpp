#include "core/engine/debug/line_follower.h"

namespace launchlab::engine {

std::optional<DebugStep> LineFollower::follow(sim::Warp& warp, uint32_t pc, sim::Mask lanes) {
  const sim::Instruction& instruction = warp.machine->code.instructions[pc];
  const std::pair place{instruction.site, m_symbols.inlineDepths[m_symbols.scopeAt[pc]]};
  std::optional<DebugStep> step;
  if (m_symbols.hasOwnLine[pc] && (place != m_settledAt || (lanes & ~m_settled) != 0)) {
    step = arrive(warp, pc, lanes);
    m_jumpedBack &= ~lanes;
    m_settled = lanes;
    m_settledAt = place;
  }
  if (instruction.flow == sim::Flow::Call || instruction.flow == sim::Flow::Return) m_settled = 0;
  // A library's own loops are part of the line that uses it.
  if (instruction.flow == sim::Flow::Branch && instruction.offset <= pc && m_symbols.hasOwnLine[pc]) {
    m_jumpedBack |= lanes & (warp.registers().predicate(instruction.guard) ^ instruction.guardFlip);
    m_settled &= ~m_jumpedBack;
  }
  return step;
}

std::optional<DebugStep> LineFollower::arrive(const sim::Warp& warp, uint32_t pc, sim::Mask lanes) {
  constexpr unsigned bitsForInlining = 16;
  DebugStep step{.line = warp.machine->code.instructions[pc].site, .scope = m_symbols.scopeAt[pc]};
  bool visits = false;
  sim::forEachLane(lanes, [&](unsigned lane) {
    const auto frames = static_cast<uint32_t>(warp.stacks[lane].frames.size());
    const Call now{(frames << bitsForInlining) + m_symbols.inlineDepths[step.scope], step.line, pc};
    const Arrival arrival = arrive(m_calls[lane], now, ((m_jumpedBack >> lane) & 1) != 0);
    if (arrival == Arrival::Stays) return;
    visits = visits || arrival == Arrival::Visits;
    step.lanes |= 1U << lane;
    step.depth = m_calls[lane].size() - 1;
  });
  if (!visits) step.marks = DebugStep::Resumes;
  return step.lanes != 0 ? std::optional(step) : std::nullopt;
}

LineFollower::Arrival LineFollower::arrive(std::vector<Call>& calls, const Call& now, bool hasJumpedBack) {
  const bool returns = !calls.empty() && calls.back().level > now.level;
  while (!calls.empty() && calls.back().level > now.level) calls.pop_back();
  if (calls.empty() || calls.back().level != now.level) calls.push_back({now.level});
  Call& call = calls.back();
  if (call.site != now.site || (hasJumpedBack && now.firstPc >= call.firstPc)) {
    call = now;
    return Arrival::Visits;
  }
  call.firstPc = std::min(call.firstPc, now.firstPc);
  return returns ? Arrival::Resumes : Arrival::Stays;
}

}  // namespace launchlab::engine
