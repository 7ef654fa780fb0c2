#pragma once

#include "core/launch/finding.h"
#include "core/launch/occupancy.h"

namespace launchlab {

/// What makes a valid launch slower than it need be.
Findings adviceFor(const Launch& launch);

}  // namespace launchlab
