#pragma once

#include "core/sim/textures/taps.h"

/// Which mipmap level is read. All are in parts of a level.
namespace launchlab::sim::texture {

[[noreturn]] void refuseAnisotropy();

/// Both have the sampler's bias.
int givenLevel(const Object& object, float level);
/// It may differ from an H100's by a few parts, whose rounding on the way is not known.
int levelFromGradients(const Object& object, const Vector& position, const std::array<Vector, 2>& gradients);

/// Within the sampler's bounds and the texture's, and whole unless the sampler blends levels.
int boundedLevel(const Object& object, int level);

}  // namespace launchlab::sim::texture
