#pragma once

#include "core/sim/machine.h"

namespace launchlab::sim {

/// Storage for one block, which serves many in turn.
std::unique_ptr<Block> makeBlock(Machine& machine);
void beginBlock(Block& block, uint64_t turn, uint64_t number);

}  // namespace launchlab::sim
