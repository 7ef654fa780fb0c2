#pragma once

#include <memory>

#include "core/engine/run/backend.h"

namespace launchlab::engine {

/// Over the buffer at the object's address, or over an array that is a copy of it.
std::shared_ptr<const Texture> makeGpuTexture(const sim::texture::Object& object);

}  // namespace launchlab::engine
