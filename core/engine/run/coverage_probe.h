#pragma once

#include "core/engine/run/pipeline.h"

namespace launchlab::engine {

/// A grid that is shown to be too small: with this one the kernel does more, stays in bounds, and then stops by itself.
struct ShortGrid {
  int launch = 0;
  Dim3 coveringGrid{};
  /// The argument that the covering grid was made for.
  uint64_t size = 0;
  /// An output that changes with it.
  std::string buffer;
};

/// Runs the main launch of a compiled candidate with larger grids, and without its warm-ups.
std::optional<ShortGrid> probeCoverage(Pipeline& pipeline, const Candidate& candidate, double timeoutSeconds,
                                       Executor& executor, const Control& control);

}  // namespace launchlab::engine
