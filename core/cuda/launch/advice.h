#pragma once

#include "core/base/finding.h"
#include "core/cuda/launch/occupancy.h"

namespace launchlab::cuda {

/// What makes a valid launch slower than it need be.
Findings adviceFor(const LaunchOnCard& launch);

}  // namespace launchlab::cuda
