#pragma once

#include "core/program/runtime/call.h"
#include "core/sim/textures/texture.h"

namespace launchlab::runtime {

/// Each refuses the call as CUDA would, and warns of what CUDA takes but can hardly be meant. `view` may be null.
sim::texture::Object describedTexture(Call& call, const cudaResourceDesc& resource, const cudaTextureDesc& sampling,
                                      const cudaResourceViewDesc* view);
sim::texture::Object describedSurface(Call& call, const cudaResourceDesc& resource);

}  // namespace launchlab::runtime
