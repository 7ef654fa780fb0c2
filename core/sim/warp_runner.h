#pragma once

#include "core/sim/machine.h"

namespace launchlab::sim {

/// Runs a warp until all its lanes have ended, wait at a barrier, or have had their turn in a loop.
/// The lanes furthest behind go first, which is how they reconverge. It also stops at a pause, and goes on from one.
void runWarp(Warp& warp);

/// Adds lanes to a warp's groups, joining any that are at the same place.
void park(Warp& warp, const Group& group);

}  // namespace launchlab::sim
