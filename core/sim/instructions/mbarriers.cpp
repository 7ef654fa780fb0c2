#include <fmt/core.h>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/sim/checks/in_flight.h"
#include "core/sim/checks/undefined.h"
#include "core/sim/instructions/families.h"

namespace launchlab::sim {
namespace {

enum MbarrierFlag : uint8_t { Drops = 1, Expects = 2, NoComplete = 4, Relaxed = 8, ByParity = 16, NoIncrement = 32 };

/// An arrival's token has the phase's parity here, and above it the arrivals that were pending.
constexpr unsigned tokenCountShift = 1;

Mask usableLanes(Warp& warp, const Instruction& instruction, Mask active) {
  Mask lost = requireDefined(warp, instruction, instruction.in[0], active, "forms an address");
  if (instruction.in.size() > 1)
    lost |= requireDefined(warp, instruction, instruction.in[1], active, "feeds a barrier");
  for (const Slot slot : instruction.out) setDefinedness(warp, slot, active, defined);
  return active & ~lost;
}

/// Calls `visit(barrier, lanes)` for each barrier that the lanes name.
template <class Visit>
void forEachBarrier(Warp& warp, const Instruction& instruction, Mask lanes, const Visit& visit) {
  const Registers registers = warp.registers();
  while (lanes != 0) {
    const uint64_t address = addressOf(registers, instruction, std::countr_zero(lanes));
    Mask same = 0;
    forEachLane(lanes,
                [&](unsigned lane) { same |= Mask{addressOf(registers, instruction, lane) == address} << lane; });
    if (Mbarrier* barrier = findMbarrier(warp, same, instruction, address)) visit(*barrier, same);
    lanes &= ~same;
  }
}

void initialise(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  forEachLane(usableLanes(warp, instruction, active), [&](unsigned lane) {
    initMbarrier(warp, lane, instruction, addressOf(registers, instruction, lane),
                 registers.lanes<uint32_t>(instruction.in[1])[lane]);
  });
}

void invalidate(Registers /*registers*/, const Instruction& instruction, Mask active, Warp& warp) {
  forEachLane(usableLanes(warp, instruction, active), [&](unsigned lane) {
    // Doing it twice is harmless.
    const Mbarrier* known = mbarrierAt(warp, addressOf(warp.registers(), instruction, lane));
    if (known != nullptr && known->invalidated) return;
    forEachBarrier(warp, instruction, 1U << lane,
                   [&](Mbarrier& barrier, Mask) { barrier.invalidated = instruction.site; });
  });
}

void countArrivals(Mbarrier& barrier, Warp& warp, unsigned lane, const Instruction& instruction, uint32_t count) {
  if (barrier.pending >= 0 && count > barrier.pending)
    reportMisuse(
        warp, lane, instruction,
        fmt::format("makes {} at the mbarrier {}, whose phase awaits only {} more of its {}", counted(count, "arrival"),
                    barrier.name(), withCommas(barrier.pending), withCommas(barrier.expected)));
  if ((instruction.flags & Drops) != 0) barrier.expected -= count;
  const uint32_t phase = barrier.phase;
  barrier.arrive(warp, count);
  if ((instruction.flags & NoComplete) != 0 && barrier.phase != phase)
    reportMisuse(warp, lane, instruction,
                 fmt::format("completes a phase of the mbarrier {} with a .noComplete arrival", barrier.name()));
}

/// in[1] is the count, or the bytes to expect.
void arrive(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  const bool expects = (instruction.flags & Expects) != 0;
  forEachBarrier(warp, instruction, usableLanes(warp, instruction, active), [&](Mbarrier& barrier, Mask lanes) {
    addHistory(barrier.gathered, warp, lanes, (instruction.flags & Relaxed) != 0 && barrier.home == warp.block);
    forEachLane(lanes, [&](unsigned lane) {
      const uint32_t operand = registers.lanes<uint32_t>(instruction.in[1])[lane];
      if (expects) barrier.expectBytes(warp, operand);
      registers.lanes<uint64_t>(instruction.out[0])[lane] =
          (static_cast<uint64_t>(barrier.pending) << tokenCountShift) | barrier.parityOf(barrier.phase);
      countArrivals(barrier, warp, lane, instruction, expects ? 1 : operand);
    });
  });
}

/// The copies are done already, so unless their arrival is among those expected it cancels out.
void arriveAfterCopies(Registers /*registers*/, const Instruction& instruction, Mask active, Warp& warp) {
  forEachBarrier(warp, instruction, usableLanes(warp, instruction, active), [&](Mbarrier& barrier, Mask lanes) {
    attachCopies(warp, lanes, barrier);
    if ((instruction.flags & NoIncrement) != 0)
      forEachLane(lanes, [&](unsigned lane) { countArrivals(barrier, warp, lane, instruction, 1); });
  });
}

void countBytes(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  const bool expects = (instruction.flags & Expects) != 0;
  forEachBarrier(warp, instruction, usableLanes(warp, instruction, active), [&](Mbarrier& barrier, Mask lanes) {
    if (!expects || barrier.home != warp.block) addHistory(barrier.gathered, warp, lanes);
    forEachLane(lanes, [&](unsigned lane) {
      const uint32_t bytes = registers.lanes<uint32_t>(instruction.in[1])[lane];
      if (expects)
        barrier.expectBytes(warp, bytes);
      else
        barrier.completeBytes(warp, bytes);
    });
  });
}

/// As on a GPU, a phase counts as complete while the present one has the other parity.
void testPhase(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  const Mask usable = usableLanes(warp, instruction, active);
  Mask passed = active & ~usable;
  forEachBarrier(warp, instruction, usable, [&](Mbarrier& barrier, Mask lanes) {
    if (barrier.home != warp.block)
      reportMisuse(warp, std::countr_zero(lanes), instruction,
                   "waits on an mbarrier of another block, where it may only arrive");
    Mask passing = 0;
    forEachLane(lanes, [&](unsigned lane) {
      const uint64_t phase = (instruction.flags & ByParity) != 0 ? registers.lanes<uint32_t>(instruction.in[1])[lane]
                                                                 : registers.lanes<uint64_t>(instruction.in[1])[lane];
      passing |= Mask{phase % 2 != barrier.parityOf(barrier.phase)} << lane;
    });
    if (passing == 0) return;
    learn(warp, passing, barrier.completed);
    landSources(barrier);
    passed |= passing;
  });
  setPredicate(registers, instruction.out[0], active, passed);
  warp.blocked = active & ~passed;
}

void pendingCount(Registers registers, const Instruction& instruction, Mask active, Warp& /*warp*/) {
  forEachLane(active, [&](unsigned lane) {
    registers.lanes<uint32_t>(instruction.out[0])[lane] =
        static_cast<uint32_t>(registers.lanes<uint64_t>(instruction.in[0])[lane] >> tokenCountShift);
  });
}

uint64_t flagsOf(const ptx::Statement& statement) {
  uint64_t flags = 0;
  for (const auto& [modifier, flag] :
       {std::pair{"arrive_drop", Drops}, std::pair{"expect_tx", Expects}, std::pair{"noComplete", NoComplete},
        std::pair{"relaxed", Relaxed}, std::pair{"parity", ByParity}, std::pair{"noinc", NoIncrement}})
    if (statement.has(modifier)) flags |= flag;
  return flags;
}

Handler handlerOf(const ptx::Statement& statement) {
  if (statement.opcode == "cp") return arriveAfterCopies;
  const std::string_view action = statement.modifiers.empty() ? "" : statement.modifiers[0];
  if (action == "init") return initialise;
  if (action == "inval") return invalidate;
  if (action == "arrive" || action == "arrive_drop") return arrive;
  if (action == "expect_tx" || action == "complete_tx") return countBytes;
  return action == "test_wait" || action == "try_wait" ? testPhase : nullptr;
}

bool isKnownModifier(std::string_view modifier) {
  return isListed(
      modifier,
      "init inval arrive arrive_drop expect_tx complete_tx test_wait try_wait parity noComplete noinc async "
      "mbarrier release acquire relaxed cta cluster shared shared::cta shared::cluster b64");
}

}  // namespace

bool decodeMbarrier(Builder& builder) {
  const ptx::Statement& statement = builder.statement();
  if (statement.opcode != "mbarrier" && !(statement.opcode == "cp" && statement.has("mbarrier"))) return false;
  if (statement.has("pending_count")) {
    builder.in(builder.operand(1), "b64");
    builder.out(builder.operand(0), "u32");
    builder.emit(pendingCount);
    return true;
  }
  const Handler handler = handlerOf(statement);
  if (handler == nullptr || !std::ranges::all_of(statement.modifiers, isKnownModifier)) builder.unsupported();
  const bool waits = handler == testPhase;
  const size_t first = waits || handler == arrive ? 1 : 0;
  const Space space = spaceOf(statement);
  const uint64_t offset = inAddress(builder, builder.operand(first), space);
  if (handler == arrive && statement.operands.size() == 2)
    builder.in(literal(1), "u32");
  else if (handler != invalidate && handler != arriveAfterCopies)
    builder.in(builder.operand(first + 1), waits && !statement.has("parity") ? "b64" : "u32");
  if (first == 1) builder.out(builder.operand(0), waits ? "pred" : "b64");
  Instruction& instruction = builder.emit(handler, flagsOf(statement));
  describeAccess(instruction, waits ? Effect::Orders : Effect::Signals, space, 8, offset);
  if (waits) instruction.flow = Flow::Wait;
  return true;
}

}  // namespace launchlab::sim
