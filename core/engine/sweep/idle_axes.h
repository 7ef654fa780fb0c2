#pragma once

#include "core/engine/sweep/sweep_result.h"

namespace launchlab::engine {

/// Equal for two variants that have the same code, launches and buffer sizes. Never zero.
size_t fingerprintOfWork(const experiment::Plan& plan, const cuda::Program* program);

/// The axes whose values made no difference to the work, wherever two of them were tried with all else equal.
/// `work` has a fingerprint for each point, or zero where that is not known.
std::vector<std::string> idleAxes(const SweepResult& sweep, const std::vector<size_t>& work);

}  // namespace launchlab::engine
