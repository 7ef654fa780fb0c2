#pragma once

#include "core/program/runtime/memory/transfers.h"

namespace launchlab::runtime {

/// A CUDA array, whose rows lie in device memory with no padding.
struct Array {
  cudaChannelFormatDesc format{};
  /// In elements, as it was asked for.
  cudaExtent extent{};
  unsigned flags = 0;
  uint64_t address = 0;

  [[nodiscard]] uint64_t elementBytes() const { return (format.x + format.y + format.z + format.w) / 8; }
  [[nodiscard]] Extent inBytes() const {
    return {saturatingMultiply(extent.width, elementBytes()), std::max<uint64_t>(extent.height, 1),
            std::max<uint64_t>(extent.depth, 1)};
  }
  /// One side of a copy. `start.x` is in bytes. Refuses the call unless the array holds it all.
  [[nodiscard]] Pitched part(const cudaPos& start, const Extent& size) const;
};

/// Refuses the call for a handle that is no array's.
const Array& arrayOf(Call& call, cudaArray_const_t handle);

}  // namespace launchlab::runtime
