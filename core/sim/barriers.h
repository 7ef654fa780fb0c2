#pragma once

#include "core/sim/machine.h"

namespace launchlab::sim {

/// Lets threads through each barrier that all have reached, and each wait that is over. Threads that have ended hold
/// none up.
bool releaseBarriers(Block& block);

}  // namespace launchlab::sim
