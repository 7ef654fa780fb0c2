#pragma once

#include "core/engine/estimate/block_sampler.h"

namespace launchlab::engine::estimate {

/// All that a launch's time follows from.
struct SampledLaunch {
  GridSample sample;
  cuda::LaunchOnCard launch;
  cuda::Rates rates;
  CacheState cache = CacheState::Warm;
};

struct LaunchTime {
  double microseconds = 0;
  std::string bottleneck;
  std::optional<GpuPart> part;
  /// Moved between L2 and memory, without what memory loses to lone sectors.
  double memoryBytes = 0;
  /// How long each part is busy, and how long warps would take if none were, with the model's allowances.
  std::array<double, gpuPartNames.size()> busyMicroseconds{};
  double latencyMicroseconds = 0;
  /// How long the atomics on the busiest place take, one after another.
  double contentionMicroseconds = 0;
};

/// Spreads a grid of such blocks over the card, wave by wave.
LaunchTime timeOf(const SampledLaunch& sampled);

/// What keeps a part busy, going by the counters of a block or of one line.
const char* causeIn(GpuPart part, std::span<const double> counts);

}  // namespace launchlab::engine::estimate
