#pragma once

#include "core/sim/cluster.h"

/// Another block's shared memory exists only from that block's start to its end, and an access must be ordered between.
namespace launchlab::sim {

/// For a valid access through an address with a rank.
void notePeerVisit(Warp& warp, unsigned lane, uint64_t address, const Access& access, Region& array, uint64_t offset);
/// Once all the cluster's blocks have ended.
void checkPeerVisits(const Member& host);

}  // namespace launchlab::sim
