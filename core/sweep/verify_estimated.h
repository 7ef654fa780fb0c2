#pragma once

#include "core/sweep/ledger.h"

namespace launchlab {

/// Simulates estimated points whole, fastest first: until one passes and then for a few seconds, or else all of them.
/// Returns, by point, why each that it came to was not verified at the size that was estimated.
std::map<size_t, std::string> verifyEstimatedPoints(Ledger& ledger, PointRunner& runner, ExecutorPool& pool,
                                                    const SweepOptions& options);

}  // namespace launchlab
