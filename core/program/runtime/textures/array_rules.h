#pragma once

#include "core/program/runtime/textures/arrays.h"

namespace launchlab::runtime {

/// Refuses the call for channels that CUDA does not take.
sim::texture::Format texelFormatOf(Call& call, const cudaChannelFormatDesc& format);

/// Refuses the call unless the card can make an array of this extent with these flags.
void checkArrayShape(Call& call, const Array& array, bool isMipmapped);

/// One of the card's limits for textures and surfaces.
uint64_t textureLimit(Call& call, cudaDeviceAttr attribute);

/// Refuses the call, and says why.
[[noreturn]] void refuseBecause(Call& call, std::string message, Fix fix, cudaError_t error = cudaErrorInvalidValue);

}  // namespace launchlab::runtime
