#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/random.h"

namespace launchlab {

/// A whole number in [0, limit).
inline size_t drawBelow(SplitMix64& random, size_t limit) {
  return static_cast<size_t>(random.uniform() * static_cast<double>(limit));
}

/// A stretch of the samples' one random sequence that no other index reaches, so that rows can be made in any order.
inline SplitMix64 randomStream(uint64_t index) { return SplitMix64().skipped(index << 32); }

/// The results that a reference computes.
struct Subset {
  std::vector<size_t> indices;  ///< Ascending.
  std::string description;      ///< Empty when they are all there.
};

/// All `count` results if their estimated time on two cores is at most five seconds. Otherwise about three seconds'
/// worth, one at random from each equal stretch, so that both ends are covered. The choice is the same on every
/// machine.
Subset chooseSubset(size_t count, double coreSecondsEach, std::string_view pluralNoun);

}  // namespace launchlab
