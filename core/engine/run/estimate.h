#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace launchlab::engine {

/// What a launch would take on a card, worked out from a few simulated blocks. It is never a measurement.
struct Estimate {
  /// For one launch: the mean over its repeats.
  double microseconds = 0;
  /// "memory bandwidth", "bank conflicts", "latency", …
  std::string bottleneck;
  /// How often it is launched in a run.
  uint64_t launches = 1;
  uint64_t blocksSimulated = 0;
  /// Of the whole grid and all its repeats, which tells how long simulating all of it would take.
  double warpInstructions = 0;
};

/// By launch index.
using Estimates = std::map<int, Estimate>;

}  // namespace launchlab::engine
