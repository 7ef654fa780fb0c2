#include "core/experiment/data/statistics.h"

#include <algorithm>
#include <cmath>

namespace launchlab::experiment {

Spread spreadOf(std::vector<double> samples) {
  if (samples.empty()) return {};
  std::sort(samples.begin(), samples.end());
  const auto quantile = [&](double share) {
    const double position = share * static_cast<double>(samples.size() - 1);
    const auto below = static_cast<size_t>(position);
    return std::lerp(samples[below], samples[std::min(below + 1, samples.size() - 1)], position - std::floor(position));
  };
  return {samples.size(), samples.front(), quantile(0.25), quantile(0.5), quantile(0.75), samples.back()};
}

}  // namespace launchlab::experiment
