#pragma once

#include "core/sim/footprint.h"
#include "core/sim/line_cost.h"

namespace launchlab::sim {

/// Adds one warp's access to a line's sectors or bank conflicts.
void countTraffic(LineCost& cost, const Footprint& footprint, Mask lanes, uint32_t bytes);

}  // namespace launchlab::sim
