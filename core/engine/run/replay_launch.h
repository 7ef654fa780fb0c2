#pragma once

#include "core/cuda/launch/launch.h"
#include "core/engine/run/backend.h"

namespace launchlab::engine {

/// Executes it on a copy of its memory, and gives that memory as the kernel left it. Pointers among the arguments
/// follow their allocations to the back end's addresses; pointers that the memory itself holds do not. Throws an
/// UnsupportedError when a part of it is unknown, and otherwise as the back end does.
cuda::Launch::Memory replayLaunch(const cuda::Launch& launch, Backend& backend);

}  // namespace launchlab::engine
