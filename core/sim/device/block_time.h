#pragma once

#include <cstdint>
#include <vector>

namespace launchlab::sim {

/// What a block's clocks show. A cycle is a nanosecond, and one warp's instruction in this block takes one, so no
/// other block has a say in it.
struct BlockTime {
  /// A warp that keeps reading the clock in one loop.
  struct Wait {
    uint64_t loop = 0;
    uint64_t reads = 0;
    uint64_t since = 0;
  };

  /// Since the block began. While one of its warps runs, the machine's count of instructions is to be added.
  uint64_t cycles = 0;
  /// By warp, once any has read the clock.
  std::vector<Wait> waits;
};

/// A launch's loops that end by the clock.
struct ClockWaits {
  /// Other work may yet end a wait that also polls, so the launch stops as at a hang before its time is hurried on.
  bool yields = false;
  bool hasYielded = false;
  /// The longest, by the SM's clock and by the timer.
  uint64_t cycles = 0;
  uint64_t nanoseconds = 0;
};

}  // namespace launchlab::sim
