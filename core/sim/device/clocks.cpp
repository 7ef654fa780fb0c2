#include "core/sim/device/clocks.h"

#include <algorithm>
#include <set>
#include <span>

#include "core/sim/device/device_state.h"
#include "core/sim/machine.h"

namespace launchlab::sim {
namespace {

/// After so many reads a loop is taken for a wait. One that also polls may be giving another thread a time limit.
constexpr uint64_t readsOfAWait = 8;
constexpr uint64_t readsOfAPoll = 100'000;
/// A wait then moves the clock on by this part of what it has waited, but never so far that 32 bits lose count.
constexpr uint64_t partSkipped = 16;
constexpr uint64_t longestSkip = 1 << 26;
constexpr uint64_t longestSleep = 1'000'000;

/// A read's `flags` are the reads after which it is a wait, or zero for never, and its `offset` tells its loop.
void followWait(Warp& warp, const Instruction& read, unsigned lane, bool isTimer) {
  BlockTime& time = warp.block->time;
  const uint64_t now = time.cycles + warp.machine->instructionsRun;
  uint64_t loop = read.offset;
  for (const Frame& frame : warp.stacks[lane].frames) loop = (loop * 1'000'003) + frame.callPc;
  time.waits.resize(warp.block->warps.size());
  BlockTime::Wait& wait = time.waits[warp.index];
  if (read.flags == 0 || wait.loop != loop) wait = {loop};
  if (read.flags == 0 || ++wait.reads < read.flags) return;
  requireOrder(*warp.machine);
  ClockWaits& waits = warp.machine->clockWaits;
  if (read.flags == readsOfAPoll && waits.yields) {
    waits.hasYielded = true;
    wait.reads = 0;
    return;
  }
  if (wait.reads == read.flags) wait.since = now;
  uint64_t& longest = isTimer ? waits.nanoseconds : waits.cycles;
  longest = std::max(longest, now - wait.since);
  time.cycles += std::min((now - wait.since) / partSkipped, longestSkip);
}

template <unsigned Shift, bool IsTimer>
void readClock(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  followWait(warp, instruction, std::countr_zero(active), IsTimer);
  const uint64_t now = warp.machine->device->timeAfter(warp.block->time.cycles + warp.machine->instructionsRun);
  // A timer of zero often stands for one that was never read.
  constexpr uint64_t timerStart = IsTimer ? uint64_t{1} << 60 : 0;
  forEachLane(active, [&](unsigned lane) {
    registers.lanes<uint64_t>(instruction.out[0])[lane] = (timerStart + now) >> Shift;
  });
}

void sleepAWhile(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  uint64_t longest = 0;
  forEachLane(active, [&](unsigned lane) {
    longest = std::max<uint64_t>(longest, registers.lanes<uint32_t>(instruction.in[0])[lane]);
  });
  warp.block->time.cycles += std::min(longest, longestSleep);
  warp.polled = true;
}

bool readsTimer(const Instruction& it) { return it.run == readClock<0, true> || it.run == readClock<32, true>; }
bool readsCycles(const Instruction& it) { return it.run == readClock<0, false> || it.run == readClock<32, false>; }

using Stretch = std::span<const Instruction>;

/// Empty when there is none.
Stretch innermostLoopAround(const Code& code, uint32_t pc) {
  Stretch loop;
  for (const Instruction& jump : Stretch(code.instructions).subspan(pc))
    if (jump.flow == Flow::Branch && jump.offset <= pc && (loop.empty() || jump.offset >= loop.front().pc))
      loop = Stretch(code.instructions).subspan(jump.offset, jump.pc + 1 - jump.offset);
  return loop;
}

bool mayEndByTheClock(Stretch loop, const Instruction& read) {
  std::set<Slot> timed{read.out[0]};
  const auto isTimed = [&](Slot slot) { return timed.contains(slot); };
  for (size_t known = 0; std::exchange(known, timed.size()) != timed.size();)
    for (const Instruction& instruction : loop)
      if (std::ranges::any_of(instruction.in, isTimed)) timed.insert(instruction.out.begin(), instruction.out.end());
  return std::ranges::any_of(loop, [&](const Instruction& jump) {
    return jump.flow == Flow::Branch && isTimed(jump.guard) &&
           (jump.offset <= loop.front().pc || jump.offset > loop.back().pc || jump.pc + 1 == loop.back().pc);
  });
}

bool mayPoll(const Instruction& instruction) {
  if (instruction.effect == Effect::Loads) return instruction.flags != 0;
  return instruction.flow == Flow::Next && !instruction.out.empty() && instruction.effect != Effect::None &&
         instruction.effect != Effect::AsksTheWarp;
}

}  // namespace

Handler clockNamed(std::string_view name) {
  if (name == "%clock" || name == "%clock64") return readClock<0, false>;
  if (name == "%clock_hi") return readClock<32, false>;
  if (name == "%globaltimer" || name == "%globaltimer_lo") return readClock<0, true>;
  return name == "%globaltimer_hi" ? readClock<32, true> : nullptr;
}

bool decodeSleep(Builder& builder) {
  if (builder.statement().opcode != "nanosleep") return false;
  builder.in(builder.operand(0), "u32");
  builder.emit(sleepAWhile);
  return true;
}

void studyClockReads(Code& code) {
  const bool sleeps =
      std::ranges::any_of(code.instructions, [](const Instruction& it) { return it.run == sleepAWhile; });
  for (Instruction& read : code.instructions) {
    if (!readsTimer(read) && !readsCycles(read)) continue;
    // Libraries read the timer to know how long to sleep while they wait for something else.
    if ((readsCycles(read) || !sleeps) && code.clockSite.value_or(0) == 0) code.clockSite = read.site;
    const Stretch loop = innermostLoopAround(code, read.pc);
    // What a function returns is not followed, so its caller may be in a wait.
    const bool mayWait = loop.empty() ? read.pc < code.kernel->entry : mayEndByTheClock(loop, read);
    const bool calls = loop.empty() || std::ranges::count(loop, Flow::Call, &Instruction::flow) != 0;
    if (mayWait)
      read.flags =
          std::ranges::any_of(calls ? Stretch(code.instructions) : loop, mayPoll) ? readsOfAPoll : readsOfAWait;
    read.offset = loop.empty() || !mayWait ? read.pc : loop.back().pc;
  }
}

}  // namespace launchlab::sim
