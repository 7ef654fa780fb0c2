#pragma once

#include <cmath>

#include "core/sim/textures/taps.h"

namespace launchlab::sim::texture {

/// The faces are +x, -x, +y, -y, +z and -z. Of equal components, the last decides.
template <class T>
uint32_t faceOf(const std::array<T, 3>& direction) {
  uint32_t axis = 2;
  for (const uint32_t other : {1U, 0U})
    if (std::abs(direction[other]) > std::abs(direction[axis])) axis = other;
  return (2 * axis) + (direction[axis] < 0 ? 1 : 0);
}

/// Along the face's rows, down its columns, and out of it.
template <class T>
std::array<T, 3> onFace(uint32_t face, const std::array<T, 3>& direction) {
  const auto [x, y, z] = direction;
  switch (face) {
    case 0: return {-z, -y, x};
    case 1: return {z, -y, -x};
    case 2: return {x, z, y};
    case 3: return {x, -z, -y};
    case 4: return {x, -y, z};
    default: return {-x, -y, -z};
  }
}

/// The reverse.
inline Index offFace(uint32_t face, const Index& place) {
  const auto [across, down, out] = place;
  switch (face) {
    case 0: return {out, -down, -across};
    case 1: return {-out, -down, across};
    case 2: return {across, out, down};
    case 3: return {across, -out, -down};
    case 4: return {across, -down, out};
    default: return {-across, -down, -out};
  }
}

/// The hardware takes NaN and subnormal coordinates for zero.
inline float tamed(float value) { return std::isnormal(value) || std::isinf(value) ? value : 0; }

/// Where a direction meets the cube whose faces lie at 1 and -1.
inline Vector ontoCube(const Vector& direction) {
  const float scale = 1 / std::fmax(std::fmax(std::abs(direction[0]), std::abs(direction[1])), std::abs(direction[2]));
  const auto scaled = [&](float value) { return tamed(value * scale); };
  return {scaled(direction[0]), scaled(direction[1]), scaled(direction[2])};
}

}  // namespace launchlab::sim::texture
