#include "core/sim/checks/flag_word.h"

#include "core/sim/checks/race_report.h"
#include "core/sim/instructions/families.h"

namespace launchlab::sim {
namespace {

template <class Test>
bool anyRecent(const FlagWord& flag, const std::array<AccessList, 2>& places, const Test& test) {
  return std::ranges::any_of(places, [&](const AccessList& list) {
    return list && list[flag.offset / 4].time() >= flag.since && test(list[flag.offset / 4]);
  });
}

bool isStrong(const PastAccess& access) { return access.strength() != Strength::Plain; }

/// A volatile or atomic load that does more than start a read-modify-write.
bool mayPoll(const Instruction& instruction) {
  return instruction.effect == Effect::Loads && instruction.flags != static_cast<uint64_t>(Strength::Plain) &&
         !instruction.updates;
}

bool isResultUsed(const Code& code, const Instruction& atomic) {
  return !atomic.out.empty() && std::ranges::any_of(code.instructions, [&](const Instruction& other) {
    return std::ranges::find(other.in, atomic.out[0]) != other.in.end();
  });
}

/// The latest atomic is ordered before the lane, and its result can have told that no other is to come.
bool drewLastTicket(const FlagWord& flag) {
  const auto& atomics = flag.region.shadow.atomics;
  if (!atomics[0] || !flag.warp.block->clock.hasFenced()) return false;
  const Code& code = flag.warp.machine->code;
  const Time latest = std::max(atomics[0][flag.offset / 4].time(), atomics[1][flag.offset / 4].time());
  return anyRecent(flag, atomics, [&](const PastAccess& past) {
    return past.time() == latest && isOrderedBefore(past, flag.warp, flag.lane) &&
           isResultUsed(code, instructionOf(code, past));
  });
}

bool hasSeenAllWrites(const FlagWord& flag, bool writes) {
  return hasAcquired(flag.warp, &flag.region.data[flag.offset]) || (writes && drewLastTicket(flag));
}

}  // namespace

bool FlagWord::isFreedByAStore() const {
  if (!warp.block->clock.hasFenced() || !anyRecent(*this, region.shadow.atomics, isStrong)) return false;
  const auto locks = [&](const PastAccess& past) { return !accumulates(instructionOf(warp.machine->code, past)); };
  // Besides a lock there is the counter of a barrier, which the last to arrive resets while the others poll it.
  return anyRecent(*this, region.shadow.atomics, locks) ||
         (anyRecent(*this, region.shadow.reads, isStrong) && hasSeenAllWrites(*this, true));
}

bool FlagWord::orders(const PastAccess& past, bool pastWrote, const PastAccess& now, bool writes) const {
  if (past.strength() == Strength::Atomic) return !isStrong(now) && hasSeenAllWrites(*this, writes);
  if (!isStrong(past) || !pastWrote || !hasSeenAllWrites(*this, writes)) return false;
  // A volatile word is a flag only if it is polled, and the read that starts `*p += 1` waits for nothing.
  const Code& code = warp.machine->code;
  return anyRecent(*this, region.shadow.atomics, isStrong) ||
         (anyRecent(*this, region.shadow.reads, isStrong) &&
          (!instructionOf(code, now).updates || std::ranges::any_of(code.instructions, mayPoll)));
}

}  // namespace launchlab::sim
