#pragma once

#include "core/base/finding.h"
#include "core/experiment/check/setup.h"
#include "core/experiment/plan.h"

namespace launchlab::experiment {

/// Grows each buffer that is shorter than an upload which the host's array can supply, as after a cudaMalloc without
/// its sizeof. Nothing unless that mends the buffer named.
std::optional<Fix> allocationFix(const std::string& buffer, const Setup& setup, const Experiment& experiment,
                                 const Plan& plan);

}  // namespace launchlab::experiment
