#pragma once

#include <cstddef>
#include <vector>

namespace launchlab::experiment {

struct Spread {
  size_t count = 0;
  double least = 0;
  double lowerQuartile = 0;
  double median = 0;
  double upperQuartile = 0;
  double most = 0;

  /// The middle half's width as a share of the median.
  [[nodiscard]] double relativeWidth() const { return median > 0 ? (upperQuartile - lowerQuartile) / median : 0; }
};

Spread spreadOf(std::vector<double> samples);

}  // namespace launchlab::experiment
