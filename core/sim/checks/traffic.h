#pragma once

#include "core/run/line_cost.h"
#include "core/sim/region.h"

namespace launchlab::sim {

/// Adds one warp's access to a line's sectors or bank conflicts.
void countTraffic(LineCost& cost, const Region& region, const Offsets& offsets, Mask lanes, uint32_t bytes);

}  // namespace launchlab::sim
