#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/base/arithmetic.h"

namespace launchlab::inline base {

/// Wider than CUDA's dim3, so that a value far over a limit can be judged rather than wrapped.
using Dim3 = std::array<uint64_t, 3>;

inline constexpr std::array<char, 3> axisNames{'x', 'y', 'z'};
inline constexpr uint64_t warpSize = 32;

constexpr uint64_t volume(const Dim3& size) {
  return saturatingMultiply(saturatingMultiply(size[0], size[1]), size[2]);
}

/// x, y and z of the `number`th in a grid or block of this size.
constexpr Dim3 coordinatesOf(uint64_t number, const Dim3& size) {
  return {number % size[0], number / size[0] % size[1], number / size[0] / size[1]};
}

constexpr uint64_t numberAt(const Dim3& place, const Dim3& size) {
  return place[0] + (size[0] * (place[1] + (size[1] * place[2])));
}

/// How many axes must be written out: trailing ones are implied.
constexpr size_t axesUsed(const Dim3& size) {
  if (size[2] != 1) return 3;
  return size[1] != 1 ? 2 : 1;
}

}  // namespace launchlab::inline base
