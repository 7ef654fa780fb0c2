#pragma once

#include "core/sim/place.h"
#include "core/sim/textures/texture.h"

namespace launchlab::sim::texture {

/// Checks a texel's read for races, and for a write earlier in the launch, which a texture need not see.
void checkFetch(Warp& warp, unsigned lane, const Access& access, const Place& place);

/// For a fetch that takes floats where the texture gives integers, or the reverse.
void reportWrongType(Warp& warp, const Instruction& instruction, unsigned lane, const Object& object);

}  // namespace launchlab::sim::texture
