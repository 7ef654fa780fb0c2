#pragma once

#include "core/sim/machine.h"

namespace launchlab::sim {

void resetStack(Stack& stack, const FunctionCode& kernel);

/// Each returns where the lane goes next. A call gives nothing when it is invalid, which has then been reported.
std::optional<uint32_t> enterFunction(Warp& warp, unsigned lane, uint32_t pc);
uint32_t leaveFunction(Warp& warp, unsigned lane);

}  // namespace launchlab::sim
