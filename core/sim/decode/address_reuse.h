#pragma once

#include "core/sim/code.h"

namespace launchlab::sim {

/// An unrolled loop loads from one address register at many constant offsets. This marks the loads that can take over
/// the footprint of an earlier one in the same straight run of code.
void markAddressReuse(Code& code);

}  // namespace launchlab::sim
