#pragma once

#include "core/sim/instruction.h"

namespace launchlab::sim {

/// vprintf and __assertfail. Their `flags` index Code::calls.
void printFormatted(Registers registers, const Instruction& instruction, Mask active, Warp& warp);
void failAssertion(Registers registers, const Instruction& instruction, Mask active, Warp& warp);

}  // namespace launchlab::sim
