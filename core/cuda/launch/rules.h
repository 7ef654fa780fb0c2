#pragma once

#include "core/base/finding.h"
#include "core/cuda/launch/occupancy.h"

namespace launchlab::cuda {

/// Every rule that the launch breaks, causes first, without fixes. `runtime` is 12 or 13, which name errors
/// differently.
Findings brokenRules(const LaunchOnCard& launch, int runtime = 13);

/// The one error that CUDA gives for a launch with these findings.
std::string launchError(const Findings& broken);

/// The most that the card, the opt-in and the kernel all allow.
uint64_t clusterBlocksAllowed(const LaunchOnCard& launch);

/// Given with the launch, or else compiled into the kernel.
std::optional<Dim3> clusterOf(const LaunchOnCard& launch);

}  // namespace launchlab::cuda
