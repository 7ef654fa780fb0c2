#pragma once

#include "core/sim/checks/ordering.h"

namespace launchlab::sim {

/// A word as one lane finds it. Its use since `since` tells a lock, a flag or a counter of arrivals from mere data.
struct FlagWord {
  const Warp& warp;
  unsigned lane;
  const Region& region;
  uint64_t offset;
  Time since;

  /// Whether a plain or volatile store to it lets waiting threads go, and so counts as an atomic.
  [[nodiscard]] bool isFreedByAStore() const;
  /// The writes to a flag come after the fences that they publish, and still before whoever has read their result.
  [[nodiscard]] bool orders(const PastAccess& past, bool pastWrote, const PastAccess& now, bool writes) const;
};

}  // namespace launchlab::sim
