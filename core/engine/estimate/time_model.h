#pragma once

#include "core/engine/estimate/block_sampler.h"

namespace launchlab::engine::estimate {

struct LaunchTime {
  double microseconds = 0;
  std::string bottleneck;
};

/// Spreads a grid of such blocks over the card, wave by wave.
LaunchTime timeOf(const GridSample& sample, const cuda::LaunchOnCard& launch, const cuda::Rates& rates,
                  CacheState cache);

}  // namespace launchlab::engine::estimate
