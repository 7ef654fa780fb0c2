#pragma once

#include "core/sim/builder.h"

namespace launchlab::sim {

/// Every instruction that only computes, lane by lane, from registers to registers. False when it is not one of those.
bool decodeArithmetic(Builder& builder);

}  // namespace launchlab::sim
