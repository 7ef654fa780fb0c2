#pragma once

#include "core/sweep/ledger.h"

namespace launchlab {

/// Whether two measured points differ by no more than their noise.
bool tieWithinNoise(const SweepPoint& a, const SweepPoint& b);

/// Times the fastest points again, taking turns so that drift hits all alike, and marks those that tie with the best.
void retimeLeaders(Ledger& ledger, PointRunner& runner, ExecutorPool& pool, Executor& gpu, double timeoutSeconds);

}  // namespace launchlab
