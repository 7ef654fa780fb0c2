#pragma once

#include "core/engine/sweep/ledger.h"

namespace launchlab::engine {

struct EstimatesVerified {
  /// Why points were not verified at the size that was estimated.
  std::map<size_t, std::string> shortfalls;
  /// The points of which every block ran at the full size.
  std::set<size_t> simulatedWhole;
};

/// Simulates estimated points whole, fastest first: until one passes and then for a few seconds, or else all of them.
EstimatesVerified verifyEstimatedPoints(Ledger& ledger, PointRunner& runner, ExecutorPool& pool,
                                        const SweepOptions& options);

}  // namespace launchlab::engine
