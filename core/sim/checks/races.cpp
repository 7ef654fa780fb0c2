#include "core/sim/checks/races.h"

#include "core/sim/checks/flag_word.h"
#include "core/sim/checks/flight_table.h"
#include "core/sim/checks/race_report.h"

namespace launchlab::sim {
namespace {

constexpr size_t mostDeferredReads = 4096;

/// Everything older than this is ordered before every thread of the warp's block.
Time horizon(const Warp& warp, const Region& region) {
  return region.isShared ? warp.block->clock.horizon : warp.machine->gridClock.start;
}

void makeRoom(AccessList& accesses, const Region& region) {
  if (!accesses) accesses = AccessList(region.bytes / 4);
}

/// One lane's access to one word.
struct WordAccess {
  Warp& warp;
  Region& region;
  const Access& access;
  unsigned lane;
  uint64_t offset;
  PastAccess now;
  /// Null for a read.
  const char* value;
  Time since;

  /// Atomics and volatile accesses are made to meet, within their scopes.
  [[nodiscard]] bool mayMeet(const PastAccess& past, bool pastWrote) const {
    const auto [weaker, stronger] = std::minmax({past.strength(), now.strength()});
    if (weaker == Strength::Plain) return false;
    const bool isOwnBlock = isOfBlock(past, *warp.block);
    if (stronger == Strength::Atomic) return isOwnBlock || !hasBlockScope(warp.machine->code, past, now);
    // A volatile read of a volatile write is how a flag is polled, except between lanes that count on running in step.
    return pastWrote != (value != nullptr) &&
           (!isOwnBlock || past.threadInBlock() / laneCount != warp.index || warp.block->clock.hasFenced());
  }

  [[nodiscard]] bool racesWith(const PastAccess& past, bool pastWrote) const {
    if (past.time() < since || (past.bytes() & now.bytes()) == 0 || isOrderedBefore(past, warp, lane) ||
        mayMeet(past, pastWrote))
      return false;
    return !FlagWord{warp, lane, region, offset, since}.orders(past, pastWrote, now, value != nullptr);
  }

  bool check(const PastAccess& past, bool pastWrote, bool mayBeHarmless = false) const {
    if (!racesWith(past, pastWrote)) return false;
    reportRace({warp, lane, region, offset, access, now, value != nullptr, past, pastWrote,
                mayBeHarmless && std::memcmp(&region.data[offset], value, access.bytes) == 0});
    return true;
  }

  void checkWrites(uint64_t index, bool mayBeHarmless = false) const {
    const PastAccess last = region.shadow.writes[index];
    if (last.time() < since) return;
    check(last, true, mayBeHarmless);
    for (unsigned bytes = now.bytes() & ~last.bytes(); bytes != 0; bytes &= bytes - 1) {
      const AccessList& earlier = region.shadow.byteWrites[std::countr_zero(bytes)];
      if (earlier && check(earlier[index], true, mayBeHarmless)) return;
    }
  }

  void rememberWrite(uint64_t index) const {
    const PastAccess last = region.shadow.writes[index];
    region.shadow.writes.set(index, now);
    if (now.bytes() == PastAccess::wholeWord || last.time() < since) return;
    forEachLane(last.bytes() & ~now.bytes(), [&](unsigned byte) {
      makeRoom(region.shadow.byteWrites[byte], region);
      region.shadow.byteWrites[byte].set(index, last);
    });
  }

  void checkAtomics(uint64_t index) const {
    if (region.shadow.lastAtomic < since) return;
    if (!check(region.shadow.atomics[1][index], true)) check(region.shadow.atomics[0][index], true);
  }

  /// The first place is given up only to an access that follows it, and that conflicts with all that it does.
  void remember(std::array<AccessList, 2>& places, uint64_t index) const {
    const PastAccess first = places[0][index];
    const bool superseded =
        first.time() < since || (now.strength() <= first.strength() && isOrderedBefore(first, warp, lane));
    places[superseded ? 0 : 1].set(index, now);
  }
};

void noteReading(Region& region, Time time) {
  for (auto& readers : region.shadow.reads) makeRoom(readers, region);
  region.shadow.lastRead = std::max(region.shadow.lastRead, time);
}

PastAccess recordOf(const Warp& warp, const Access& access, uint64_t offset, unsigned lane, Time time) {
  const unsigned bytes = access.bytes >= 4 ? PastAccess::wholeWord : ((1U << access.bytes) - 1) << (offset & 3);
  return PastAccess::of(threadId(warp, lane), time, access.pc, bytes & PastAccess::wholeWord, access.strength);
}

bool isPlainWords(const Access& access) { return access.bytes % 4 == 0 && access.strength == Strength::Plain; }

template <class Visit>
void forEachWord(Warp& warp, Region& region, const Access& access, uint64_t offset, unsigned lane, Time time,
                 const char* value, const Visit& visit) {
  const PastAccess now = recordOf(warp, access, offset, lane, time);
  const WordAccess word{warp, region, access, lane, offset, now, value, horizon(warp, region)};
  for (uint64_t index = offset / 4; index <= (offset + access.bytes - 1) / 4; ++index) visit(word, index);
}

/// For plain reads of words that nothing had written since the horizon.
void rememberWordReads(const Warp& warp, Region& region, const Access& access, const Offsets& offsets, Mask lanes,
                       Time time, uint32_t shift = 0) {
  noteReading(region, time);
  const PastAccess record = recordOf(warp, access, 0, 0, time);
  const Time since = horizon(warp, region);
  auto& reads = region.shadow.reads;
  for (uint32_t within = 0; within < access.bytes / 4; ++within) {
    forEachLane(lanes, [&](unsigned lane) {
      const uint32_t word = ((offsets[lane] + shift) / 4) + within;
      const PastAccess first = reads[0][word];
      const bool superseded = first.time() < since || isOrderedBefore(first, warp, lane);
      reads[superseded ? 0 : 1].set(word, {record.thread + lane, record.details});
    });
  }
}

void replayDeferredReads(const Warp& writer, Region& region) {
  Shadow& shadow = region.shadow;
  for (const DeferredRead& read : shadow.deferredReads) {
    if (read.time < writer.block->clock.horizon) break;  // they all share one stretch between barriers
    const Access access{.pc = read.pc, .bytes = read.bytes};
    const Offsets& offsets = shadow.deferredOffsets[read.offsets];
    if (isPlainWords(access)) {
      rememberWordReads(*read.warp, region, access, offsets, read.lanes, read.time, read.shift);
      continue;
    }
    noteReading(region, read.time);
    forEachLane(read.lanes, [&](unsigned lane) {
      forEachWord(*read.warp, region, access, offsets[lane] + read.shift, lane, read.time, nullptr,
                  [&](const WordAccess& word, uint64_t index) { word.remember(shadow.reads, index); });
    });
  }
  shadow.deferredReads.clear();
  shadow.deferredOffsets.clear();
}

void deferRead(Warp& warp, Footprint& footprint, const Access& access, Mask lanes) {
  Shadow& shadow = footprint.region->shadow;
  const std::vector<DeferredRead>& deferred = shadow.deferredReads;
  if (deferred.size() >= mostDeferredReads || (!deferred.empty() && deferred[0].time < warp.block->clock.horizon)) {
    replayDeferredReads(warp, *footprint.region);
    for (Footprint& other : warp.machine->footprints) other.deferredAs.reset();
  }
  footprint.deferredAs = shadow.deferredOffsets.size();
  shadow.deferredOffsets.push_back(footprint.offsets);
  deferShiftedRead(warp, footprint, access, lanes, 0);
}

bool areUnwritten(const Shadow& shadow, const Access& access, const Offsets& offsets, Mask lanes, Time since) {
  if (!isPlainWords(access) || shadow.lastAtomic >= since) return false;
  Time latest = 0;
  for (uint32_t within = 0; within < access.bytes / 4; ++within)
    forEachLane(lanes,
                [&](unsigned lane) { latest = std::max(latest, shadow.writes[(offsets[lane] / 4) + within].time()); });
  return latest < since;
}

/// Records the writes to words that no other thread has touched since the horizon, and returns the other lanes.
[[gnu::noinline]] Mask noteOwnWords(const Warp& warp, Region& region, const PastAccess& record, const Offsets& offsets,
                                    uint32_t words, Mask lanes) {
  Shadow& shadow = region.shadow;
  const Time since = horizon(warp, region);
  const Time start = warp.block->clock.start;
  const bool wasRead = shadow.lastRead >= since;
  forEachLane(lanes, [&](unsigned lane) {
    const auto isBehind = [&](const PastAccess& past) {
      return past.time() < since || (past.thread == record.thread + lane && past.time() >= start);
    };
    const auto hidesNoOther = [&](const PastAccess& write) {
      return write.bytes() == PastAccess::wholeWord || write.time() < since;
    };
    const uint32_t first = offsets[lane] / 4;
    for (uint32_t word = first; word < first + words; ++word)
      if (!isBehind(shadow.writes[word]) || !hidesNoOther(shadow.writes[word]) ||
          (wasRead && !(isBehind(shadow.reads[0][word]) && isBehind(shadow.reads[1][word]))))
        return;
    for (uint32_t word = first; word < first + words; ++word)
      shadow.writes.set(word, {record.thread + lane, record.details});
    lanes &= ~(1U << lane);
  });
  return lanes;
}

}  // namespace

void checkReads(Warp& warp, Footprint& footprint, const Access& access, Mask lanes) {
  Region& region = *footprint.region;
  const Offsets& offsets = footprint.offsets;
  const Time since = horizon(warp, region);
  const bool isQuiet = region.shadow.lastWrite < since && access.strength == Strength::Plain;
  if (region.readOnly || region.isReserved || (isQuiet && region.onlyRead)) return;
  const bool cannotRaceYet = isQuiet || areUnwritten(region.shadow, access, offsets, lanes, since);
  if (cannotRaceYet && region.isShared) {
    deferRead(warp, footprint, access, lanes);
    if (region.shadow.flights) checkFlights(warp, region, access, offsets, lanes, false);
    if (!isQuiet || region.shadow.flights) footprint.deferredAs.reset();  // a shifted read may still meet a write
  } else if (cannotRaceYet && isPlainWords(access)) {
    rememberWordReads(warp, region, access, offsets, lanes, warp.machine->clock);
  } else {
    forEachLane(lanes, [&](unsigned lane) { checkRead(warp, region, access, offsets[lane], lane); });
  }
}

Mask noteLoneWrites(Warp& warp, Region& region, const Access& access, const Offsets& offsets, Mask lanes) {
  Shadow& shadow = region.shadow;
  const Time since = horizon(warp, region);
  if (!isPlainWords(access) || shadow.lastAtomic >= since) return lanes;
  makeRoom(shadow.writes, region);
  replayDeferredReads(warp, region);
  shadow.lastWrite = warp.machine->clock;
  const PastAccess record = recordOf(warp, access, 0, 0, shadow.lastWrite);
  // A word has a recent second reader only if its first is recent too.
  const bool wasRead = shadow.lastRead >= since;
  const uint32_t words = access.bytes / 4;
  Mask others = 0;
  forEachLane(lanes, [&](unsigned lane) {
    const uint32_t first = offsets[lane] / 4;
    const bool isFresh =
        words == 1 && shadow.writes[first].time() < since && (!wasRead || shadow.reads[0][first].time() < since);
    if (isFresh)
      shadow.writes.set(first, {record.thread + lane, record.details});
    else
      others |= 1U << lane;
  });
  if (others != 0) others = noteOwnWords(warp, region, record, offsets, words, others);
  if (shadow.flights) checkFlights(warp, region, access, offsets, lanes & ~others, true);
  return others;
}

void checkRead(Warp& warp, Region& region, const Access& access, uint64_t offset, unsigned lane) {
  if (region.readOnly || region.isReserved) return;
  Shadow& shadow = region.shadow;
  if (shadow.flights) checkFlights(warp, region, access, offset, lane, false);
  noteReading(region, warp.machine->clock);
  forEachWord(warp, region, access, offset, lane, warp.machine->clock, nullptr,
              [&](const WordAccess& word, uint64_t index) {
                if (shadow.lastWrite >= word.since) word.checkWrites(index);
                word.checkAtomics(index);
                word.remember(shadow.reads, index);
              });
  // Only now: an access happens whatever value it finds, so what it acquires cannot order the access itself.
  if (access.strength != Strength::Plain) acquire(warp, &region.data[offset]);
}

void checkWrite(Warp& warp, Region& region, const Access& access, uint64_t offset, unsigned lane, const char* value) {
  if (region.isReserved) return;
  Shadow& shadow = region.shadow;
  makeRoom(shadow.writes, region);
  replayDeferredReads(warp, region);
  if (shadow.flights) checkFlights(warp, region, access, offset, lane, true);
  Access effective = access;
  if (access.strength != Strength::Atomic && shadow.atomics[0] &&
      FlagWord{warp, lane, region, offset, horizon(warp, region)}.isFreedByAStore())
    effective.strength = Strength::Atomic;
  const bool isAtomic = effective.strength == Strength::Atomic;
  if (isAtomic) {
    for (auto& atomics : shadow.atomics) makeRoom(atomics, region);
    shadow.lastAtomic = warp.machine->clock;
  }
  shadow.lastWrite = warp.machine->clock;
  forEachWord(warp, region, effective, offset, lane, warp.machine->clock, value,
              [&](const WordAccess& word, uint64_t index) {
                bool isSeen = false;
                if (shadow.lastRead >= word.since && shadow.reads[0][index].time() >= word.since)
                  for (const auto& readers : shadow.reads) isSeen = word.check(readers[index], false) || isSeen;
                word.checkWrites(index, !isSeen && !isAtomic);
                word.checkAtomics(index);
                if (isAtomic)
                  word.remember(shadow.atomics, index);
                else
                  word.rememberWrite(index);
              });
  if (isAtomic) acquire(warp, &region.data[offset]);
  if (effective.strength != Strength::Plain) release(warp, lane, &region.data[offset], region.isShared);
}

void forEachConflict(const Warp& warp, Region& region, const ByteRange& range, bool writes, Time since,
                     const ConflictVisitor& visit) {
  const Shadow& shadow = region.shadow;
  const auto search = [&](const AccessList& accesses, bool wrote) {
    for (uint64_t word = range.begin / 4; accesses && word <= (range.end - 1) / 4; ++word)
      if (accesses[word].time() >= since) visit(word * 4, accesses[word], wrote);
  };
  if (shadow.lastWrite >= since) search(shadow.writes, true);
  if (shadow.lastAtomic >= since)
    for (const auto& atomics : shadow.atomics) search(atomics, true);
  if (writes) replayDeferredReads(warp, region);
  if (writes && shadow.lastRead >= since)
    for (const auto& readers : shadow.reads) search(readers, false);
}

}  // namespace launchlab::sim
