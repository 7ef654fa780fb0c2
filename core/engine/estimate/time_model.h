#pragma once

#include "core/engine/estimate/block_sampler.h"

namespace launchlab::estimate {

struct LaunchTime {
  double microseconds = 0;
  std::string bottleneck;
};

/// Spreads a grid of such blocks over the card, wave by wave.
LaunchTime timeOf(const GridSample& sample, const LaunchOnCard& launch, const Rates& rates, CacheState cache);

}  // namespace launchlab::estimate
