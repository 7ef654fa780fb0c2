#pragma once

#include "core/sim/footprint.h"
#include "core/sim/line_cost.h"

namespace launchlab::sim {

/// Each adds one warp's access to a line's costs. The low bits of addresses serve as well as offsets.
void countSectors(LineCost& cost, const Offsets& offsets, Mask lanes, uint32_t bytes);
void countBankConflicts(LineCost& cost, const Offsets& offsets, Mask lanes, uint32_t bytes);
/// Whichever of them suits its region.
void countTraffic(LineCost& cost, const Footprint& footprint, Mask lanes, uint32_t bytes);

}  // namespace launchlab::sim
