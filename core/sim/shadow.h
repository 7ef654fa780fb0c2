#pragma once

#include <algorithm>
#include <memory>

#include "core/base/zeroed.h"
#include "core/sim/instruction.h"

namespace launchlab::sim {

/// It has 40 bits. The last value is that of an asynchronous copy that has not been waited for.
using Time = uint64_t;
inline constexpr Time inFlight = (Time{1} << 40) - 1;

class FlightTable;

enum class Strength : uint8_t { Plain, Volatile, Atomic };

/// An access to one 4-byte word, as the race check remembers it.
struct [[gnu::packed]] PastAccess {
  static constexpr unsigned threadBits = 10;
  /// Turns wrap after this one. The time tells the blocks that share a number apart.
  static constexpr uint32_t lastTurn = UINT32_MAX >> threadBits;
  static constexpr uint32_t lastPc = (1U << 18) - 1;
  static constexpr unsigned wholeWord = 15;

  /// The block's turn, and then the thread.
  uint32_t thread;
  uint64_t details;

  static PastAccess of(uint32_t who, Time when, uint32_t where, unsigned which, Strength how) {
    return {who, (when << 24) | (std::min(where, lastPc) << 6) | (which << 2) | static_cast<unsigned>(how)};
  }

  [[nodiscard]] uint32_t turn() const { return thread >> threadBits; }
  [[nodiscard]] uint32_t threadInBlock() const { return thread & ((1U << threadBits) - 1); }
  [[nodiscard]] Time time() const { return details >> 24; }
  [[nodiscard]] uint32_t pc() const { return (details >> 6) & lastPc; }
  /// A bit for each byte of the word.
  [[nodiscard]] unsigned bytes() const { return (details >> 2) & 15; }
  [[nodiscard]] Strength strength() const { return static_cast<Strength>(details & 3); }
};

using Offsets = std::array<uint32_t, laneCount>;

/// A warp's read that matters only if the array is written before the next barrier.
struct DeferredRead {
  DeferredRead(Warp* reader, uint32_t at, Time when, Mask active, uint32_t size, uint32_t list, uint32_t further)
      : warp(reader), time(when), pc(at), lanes(active), bytes(size), offsets(list), shift(further) {}

  Warp* warp;
  Time time;
  uint32_t pc;
  Mask lanes;
  uint32_t bytes;
  /// Indexes Shadow::deferredOffsets, to each of which `shift` is added.
  uint32_t offsets;
  uint32_t shift;
};

/// What the race check remembers of a region. Each list is made when it is first needed.
struct Shadow {
  /// For each word: its last write that was not atomic, two of its readers and two of its atomics. Two are enough for
  /// one to differ from whoever comes later.
  Zeroed<PastAccess> writes;
  std::array<Zeroed<PastAccess>, 2> reads;
  std::array<Zeroed<PastAccess>, 2> atomics;
  /// Of any word. An atomic is also a write.
  Time lastWrite = 0;
  Time lastRead = 0;
  Time lastAtomic = 0;
  /// Of a shared array that its block has accessed asynchronously.
  std::shared_ptr<FlightTable> flights;
  std::vector<DeferredRead> deferredReads;
  std::vector<Offsets> deferredOffsets;
  /// For each byte of a word: its last write, where the word's own last write is to other bytes.
  std::array<Zeroed<PastAccess>, 4> byteWrites;
};

}  // namespace launchlab::sim
