#pragma once

#include "core/sim/builder.h"

namespace launchlab::sim {

/// wmma.load, wmma.store and wmma.mma. False for other instructions.
bool decodeWmma(Builder& builder);

}  // namespace launchlab::sim
