#pragma once

#include "core/cuda/launch/launch.h"
#include "core/experiment/data/buffer_type.h"
#include "core/sim/textures/texture.h"

namespace launchlab::program::capture {

/// The texture or surface object that an argument of the launch names, if any.
std::optional<sim::texture::Object> textureIn(const cuda::Launch& launch, size_t position);
/// For a kernel that uses such objects. Throws an UnsupportedError unless an experiment can make them all.
void requireTexturesOfAnExperiment(const cuda::Launch& launch);

/// A vector where there is one, and otherwise the type of one channel.
experiment::BufferType texelTypeOf(const sim::texture::Object& object);
/// `start` is its buffer as TOML, and `type` that buffer's.
std::string textureAsToml(const sim::texture::Object& object, const std::string& start,
                          const experiment::BufferType& type);

}  // namespace launchlab::program::capture
