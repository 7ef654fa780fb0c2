#pragma once

#include <span>

#include "core/sim/textures/taps.h"

/// From the bytes of texels to registers, and back.
namespace launchlab::sim::texture {

/// One texel as a point filter gives it. Channels that it lacks are zero.
Channels channelsOf(const Object& object, const char* texel);
/// One channel, as tld4 gives it.
uint32_t gathered(const Object& object, const char* texel, unsigned channel);
/// The weighted sum. `texels` may be null for taps that are not read.
Channels blend(const Object& object, const Taps& taps, std::span<const char* const, Taps::most> texels);

/// The border's colour is rounded to the texture's own format. For integers that are not scaled, these are their bits.
Texel borderOf(const Object& object, const std::array<float, 4>& colour);
/// What a formatted store writes.
Texel texelOf(const Format& format, const Channels& channels);

}  // namespace launchlab::sim::texture
