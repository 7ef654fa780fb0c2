#pragma once

#include <memory>

#include "core/sim/access_list.h"
#include "core/sim/instruction.h"

namespace launchlab::sim {

class FlightTable;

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
  AccessList writes;
  std::array<AccessList, 2> reads;
  std::array<AccessList, 2> atomics;
  /// Of any word. An atomic is also a write.
  Time lastWrite = 0;
  Time lastRead = 0;
  Time lastAtomic = 0;
  /// Of a shared array that its block has accessed asynchronously.
  std::shared_ptr<FlightTable> flights;
  std::vector<DeferredRead> deferredReads;
  std::vector<Offsets> deferredOffsets;
  /// For each byte of a word: its last write, where the word's own last write is to other bytes.
  std::array<AccessList, 4> byteWrites;
};

}  // namespace launchlab::sim
