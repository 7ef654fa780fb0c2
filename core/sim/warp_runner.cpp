#include "core/sim/warp_runner.h"

#include <fmt/core.h>

#include "core/sim/calls.h"
#include "core/sim/checks/ordering.h"
#include "core/sim/checks/undefined.h"
#include "core/sim/instructions/families.h"
#include "core/sim/side_by_side/stretches.h"
#include "core/sim/waits.h"
#include "core/sim/warp_meeting.h"

namespace launchlab::sim {
namespace {

using State = Group::State;

/// Loop iterations in one turn. One that polls a flag counts for many, so that whoever will set it soon runs.
constexpr int turnLength = 4096;
constexpr int pollCost = 256;

class WarpRunner {
 public:
  explicit WarpRunner(Warp& warp)
      : m_warp(warp),
        m_machine(*warp.machine),
        m_code(m_machine.code.instructions.data()),
        m_registers(warp.registers()),
        m_listeners(m_machine.listeners) {}

  void run() {
    std::vector<Group>& groups = m_warp.groups;
    if (m_machine.pause) {
      m_turnLeft = m_machine.pause->turnLeft;
      advance(m_machine.pause->pc, m_machine.pause->lanes);
    } else {
      for (Group& group : groups)
        if (group.state == State::Yielded) group.state = State::Ready;
    }
    do {
      while (!m_machine.pause) {
        const auto next = std::min_element(groups.begin(), groups.end(), [](const Group& a, const Group& b) {
          return std::pair(a.state, a.pc) < std::pair(b.state, b.pc);
        });
        if (next == groups.end() || next->state != State::Ready) break;
        const uint32_t pc = next->pc;
        const Mask lanes = next->lanes;
        groups.erase(next);
        advance(pc, lanes);
      }
    } while (!m_machine.pause && unblockWarpCalls(m_warp));
    m_listeners.tellAccesses(m_warp);
  }

 private:
  void advance(uint32_t pc, Mask lanes) {
    uint32_t meeting = UINT32_MAX;
    for (const Group& other : m_warp.groups)
      if (other.state == State::Ready) meeting = std::min(meeting, other.pc);
    const bool counts = m_machine.checks;
    const bool isWatched = m_isWatched;
    const unsigned width = countOf(lanes);
    do {
      if (!isWatched && isStraight(m_code[pc])) {
        if (m_machine.stretches != nullptr) {
          if (const uint32_t end = m_machine.stretches->run(m_warp, pc, meeting, lanes); std::exchange(pc, end) != end)
            continue;
        }
        if (m_warp.undefinedLanes.empty())
          pc = counts ? runStraight<true>(pc, meeting, lanes, width) : runStraight<false>(pc, meeting, lanes, width);
      }
      if (pc == meeting) break;
      if (isWatched && pausesBefore(pc, lanes)) return;
      const Instruction& instruction = m_code[pc];
      const Mask active =
          instruction.guard == 0 ? lanes : lanes & (m_registers.predicate(instruction.guard) ^ instruction.guardFlip);
      ++m_machine.instructionsRun;
      if (counts) count(m_costs[instruction.site], width);
      if (!m_warp.undefinedLanes.empty()) followUndefined(instruction, lanes, active);
      if (active == 0) {
        ++pc;
      } else if (instruction.flow == Flow::Next) {
        instruction.run(m_registers, instruction, active, m_warp);
        ++pc;
      } else if (instruction.flow == Flow::Branch && active == lanes && !endsTurn(pc)) {
        pc = instruction.offset;
      } else {
        if (active != lanes) park(m_warp, {pc + 1, lanes & ~active});
        return divert(pc, active);
      }
    } while (pc < meeting);
    park(m_warp, {pc, lanes});
  }

  /// Listeners hear of an instruction only once it is going to run.
  bool pausesBefore(uint32_t pc, Mask lanes) {
    m_listeners.tellAccesses(m_warp);
    if (m_machine.pause) {
      m_machine.pause.reset();
    } else if (m_machine.until && m_machine.until(m_warp, pc, lanes)) {
      m_machine.pause = {&m_warp, pc, lanes, m_turnLeft};
      return true;
    }
    for (Listener* listener : m_listeners.of(Topic::Instructions)) listener->beforeInstruction(m_warp, pc, lanes);
    return false;
  }

  /// The hot loop: instructions with no guard, no jump and no undefined value about.
  template <bool Counts>
  [[gnu::noinline]] uint32_t runStraight(uint32_t pc, uint32_t meeting, Mask lanes, unsigned width) {
    Warp& warp = m_warp;
    LineCost* costs = m_costs;
    const Registers registers = m_registers;
    const uint32_t first = pc;
    for (const Instruction* next = m_code + pc; pc != meeting && isStraight(*next); ++next, ++pc) {
      if (Counts && !warp.undefinedLanes.empty()) break;
      if (Counts) count(costs[next->site], width);
      next->run(registers, *next, lanes, warp);
    }
    m_machine.instructionsRun += pc - first;
    return pc;
  }

  static void count(LineCost& cost, unsigned width) {
    ++cost.instructions;
    cost.lanes += width;
  }

  void followUndefined(const Instruction& instruction, Mask lanes, Mask active) {
    requireDefined(m_warp, instruction, instruction.guard, lanes, "decides a branch");
    if (instruction.flow == Flow::JumpTable || instruction.flow == Flow::Call)
      requireDefined(m_warp, instruction, instruction.in[0], active, "decides a branch");
    spreadUndefined(m_warp, instruction, active);
  }

  /// For a jump that is taken.
  bool endsTurn(uint32_t pc) {
    if (m_code[pc].flow == Flow::Branch && m_code[pc].offset > pc) return false;
    if (m_machine.instructionsRun >= m_machine.nextLook) m_machine.lookAtBudget();
    m_turnLeft -= std::exchange(m_warp.polled, false) ? pollCost : 1;
    return m_turnLeft <= 0;
  }

  void divert(uint32_t pc, Mask lanes) {
    const Instruction& instruction = m_code[pc];
    const auto state = [&] { return endsTurn(pc) ? State::Yielded : State::Ready; };
    switch (instruction.flow) {
      case Flow::Branch: return park(m_warp, {static_cast<uint32_t>(instruction.offset), lanes, state()});
      case Flow::BlockBarrier: return arrive(pc, lanes);
      case Flow::WarpSync: return meetInWarp(m_warp, pc, lanes);
      case Flow::Wait: return attemptWait(m_warp, pc, lanes);
      case Flow::Exit: instruction.run(m_registers, instruction, lanes, m_warp); return end(lanes);
      default: break;
    }
    const State next = state();
    forEachLane(lanes, [&](unsigned lane) {
      if (const std::optional<uint32_t> target = targetOf(pc, lane))
        park(m_warp, {*target, 1U << lane, next});
      else
        end(1U << lane);
    });
  }

  std::optional<uint32_t> targetOf(uint32_t pc, unsigned lane) {
    const Instruction& instruction = m_code[pc];
    if (instruction.flow == Flow::Call) return enterFunction(m_warp, lane, pc);
    if (instruction.flow == Flow::Return) return leaveFunction(m_warp, lane);
    const std::vector<uint32_t>& table = m_machine.code.jumpTables[instruction.flags];
    const uint32_t index = m_registers.lanes<uint32_t>(instruction.in[0])[lane];
    if (index < table.size()) return table[index];
    m_machine.trespass.isIllegal = true;
    m_machine.reporter.report(
        Problem::OutOfBounds, m_warp, lane, instruction.site, instruction.site, [&](Finding& finding) {
          finding.message = fmt::format("A jump takes entry {} of a table of {}.", index, table.size());
        });
    return std::nullopt;
  }

  void end(Mask lanes) {
    m_warp.alive &= ~lanes;
    m_warp.block->threadsAlive -= countOf(lanes);
    m_machine.progressed = true;
    if (m_warp.alive != 0) return;
    m_listeners.tellAccesses(m_warp);
    for (Listener* listener : m_listeners.of(Topic::Warps)) listener->warpEnded(m_warp);
  }

  void arrive(uint32_t pc, Mask lanes) {
    const Instruction& instruction = m_code[pc];
    const unsigned first = std::countr_zero(lanes);
    const uint32_t barrier = m_registers.lanes<uint32_t>(instruction.in[0])[first] % barrierCount;
    m_warp.block->barriersUsed = std::max(m_warp.block->barriersUsed, barrier + 1);
    m_warp.block->arrived[barrier] += countOf(lanes);
    m_warp.arrived[barrier] |= lanes;
    if ((instruction.flags & ArriveOnly) != 0) m_warp.clock.arrivals[barrier] = tick(m_machine);
    m_warp.block->awaited[barrier] = m_registers.lanes<uint32_t>(instruction.in[1])[first];
    park(m_warp, (instruction.flags & ArriveOnly) != 0 ? Group{pc + 1, lanes} : Group{pc, lanes, State::AtBarrier});
    for (Listener* listener : m_listeners.of(Topic::Barriers)) listener->reachedBarrier(m_warp, pc, lanes);
  }

  Warp& m_warp;
  Machine& m_machine;
  const Instruction* m_code;
  Registers m_registers;
  Listeners& m_listeners;
  LineCost* m_costs = m_machine.costs.data();
  /// It goes an instruction at a time, and not through the hot loop.
  bool m_isWatched =
      m_machine.pause || m_machine.until || m_listeners.anyFollows(*m_warp.block) || m_listeners.any(Topic::Accesses);
  int m_turnLeft = turnLength;
};

}  // namespace

void runWarp(Warp& warp) {
  warp.block->time.cycles -= warp.machine->instructionsRun;
  WarpRunner(warp).run();
  warp.block->time.cycles += warp.machine->instructionsRun;
}

void park(Warp& warp, const Group& group) {
  if (group.lanes == 0) return;
  for (Group& other : warp.groups) {
    if (other.pc != group.pc || other.state != group.state) continue;
    other.lanes |= group.lanes;
    return;
  }
  // Field by field, since reading back at once what was just stored in parts stalls the processor.
  warp.groups.emplace_back(group.pc, group.lanes, group.state);
}

}  // namespace launchlab::sim
