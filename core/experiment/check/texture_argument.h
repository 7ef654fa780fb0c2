#pragma once

#include "core/experiment/plan.h"
#include "core/sim/textures/texture.h"

namespace launchlab::experiment {

/// Where a texture's or surface's settings lie among its argument's fields. Zero is each one's default.
enum class TextureField : uint8_t {
  Buffer,
  IsSurface,
  /// One more than a sim::texture::Geometry.
  Kind,
  Channels,
  Pitch,
  IsLinear,
  IsNormalised,
  ScalesIntegers,
  /// One for each axis, and then the size.
  Edges,
  Size = Edges + 3
};

/// In the order of sim::texture's Geometry and Edge. The kinds are named as CUDA's functions for them end.
const std::vector<std::string>& textureKindNames();
const std::vector<std::string>& textureEdgeNames();

/// Nothing for numbers that no texture holds.
std::optional<sim::texture::Format> textureFormatOf(ElementType number, uint64_t channels);

/// All but its address. Throws an InputError for one that CUDA would refuse, or that does not fit its buffer.
sim::texture::Object textureOf(const Argument& argument, const Plan& plan);
bool isSurface(const Argument& argument);

}  // namespace launchlab::experiment
