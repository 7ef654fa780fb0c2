#pragma once

#include "core/engine/run/verifier.h"

namespace launchlab::engine {

/// For a run whose outputs have passed: finds those that a launch under test gets right only with another's help, and
/// returns what it gives for them by itself. The run must have remembered its inputs.
std::vector<OutputReport> findMaskedOutputs(const Job& job, const cuda::Program& program, StagedRun& run,
                                            const ExpectedOutputs& expected, const ProgressSink& report);

}  // namespace launchlab::engine
