#include "kernels/sampling.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/base/units.h"

namespace launchlab {

Subset chooseSubset(size_t count, double coreSecondsEach, std::string_view pluralNoun) {
  constexpr double coreSecondsForAll = 10;
  constexpr double coreSecondsForSubset = 6;

  Subset subset;
  if (count <= 1 || static_cast<double>(count) * coreSecondsEach <= coreSecondsForAll) {
    subset.indices.resize(count);
    std::iota(subset.indices.begin(), subset.indices.end(), 0);
    return subset;
  }

  const size_t chosen = std::max<size_t>(static_cast<size_t>(coreSecondsForSubset / coreSecondsEach), 1);
  SplitMix64 random;
  for (size_t stretch = 0; stretch < chosen; ++stretch) {
    const size_t begin = stretch * count / chosen;
    const size_t end = (stretch + 1) * count / chosen;
    subset.indices.push_back(begin + drawBelow(random, end - begin));
  }
  subset.description = fmt::format("{} of {} {}, chosen at random", withCommas(chosen), withCommas(count), pluralNoun);
  return subset;
}

}  // namespace launchlab
