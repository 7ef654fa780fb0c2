#pragma once

#include "core/program/runtime/memory/transfers.h"
#include "core/sim/textures/texture.h"

namespace launchlab::runtime {

/// A CUDA array, whose rows lie in device memory with no padding.
struct Array {
  cudaChannelFormatDesc format{};
  /// In elements, as it was asked for.
  cudaExtent extent{};
  unsigned flags = 0;
  uint64_t address = 0;
  std::string name;
  /// A mipmapped array owns it.
  bool isLevel = false;

  [[nodiscard]] uint64_t elementBytes() const { return (format.x + format.y + format.z + format.w) / 8; }
  [[nodiscard]] Extent inBytes() const {
    return {saturatingMultiply(extent.width, elementBytes()), std::max<uint64_t>(extent.height, 1),
            std::max<uint64_t>(extent.depth, 1)};
  }
  [[nodiscard]] sim::texture::Geometry geometry() const;
};

/// Each refuses the call for a handle that is not of its kind.
const Array& arrayOf(Call& call, cudaArray_const_t handle);
const std::vector<cudaArray_t>& levelsOf(Call& call, cudaMipmappedArray_const_t handle);

/// One side of a copy. `start.x` is in bytes. Refuses the call unless the array holds it all.
Pitched partOf(Call& call, const Array& array, const cudaPos& start, const Extent& size);

}  // namespace launchlab::runtime
