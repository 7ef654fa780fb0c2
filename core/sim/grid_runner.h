#pragma once

#include "core/sim/machine.h"

namespace launchlab::sim {

/// Runs every block of a launch, in order, so that findings are the same on every run. Another block joins those
/// running only while they wait for something. `heartbeat` hears how many blocks are done, and returns false to give
/// up.
void runGrid(Machine& machine, const std::function<bool(uint64_t blocksDone)>& heartbeat);

}  // namespace launchlab::sim
