#pragma once

#include "core/sim/machine.h"

/// Instructions of Flow::Wait. Lanes that cannot pass one sleep, and its handler is called again when something has
/// happened. One with a result, a test of an mbarrier, may also give up. A thread may always be slow, so it does that
/// only when the others get nowhere without it.
namespace launchlab::sim {

void attemptWait(Warp& warp, uint32_t pc, Mask lanes);
/// True when any lane has got through.
bool resumeWaits(Block& block);
/// Whether something has happened since resumeWaits.
bool mayResume(const Block& block);
void giveUpWaits(Block& block);

inline bool mayGiveUp(const Instruction& wait) { return !wait.out.empty(); }

}  // namespace launchlab::sim
