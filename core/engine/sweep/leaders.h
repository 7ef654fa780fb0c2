#pragma once

#include "core/engine/sweep/gpu_crew.h"

namespace launchlab::engine {

/// Times the fastest points again on one GPU, taking turns so that drift hits all alike, and marks those that tie with
/// the best.
void retimeLeaders(Ledger& ledger, PointRunner& runner, ExecutorPool& pool, GpuCrew& crew, double timeoutSeconds);

}  // namespace launchlab::engine
