#pragma once

#include "core/sim/textures/texture.h"

namespace launchlab::sim::texture {

using Vector = std::array<float, 3>;
using Index = std::array<int32_t, 3>;

/// One texel that a fetch reads, with its share of `wholeWeight`.
struct Tap {
  /// Stands for an address where the border is read instead.
  static constexpr uint64_t border = 0;

  uint64_t address;
  int weight;
  /// A weight that only rounds to nothing still lets a NaN or an infinity through.
  bool isRead;
};

/// A single texel, or squares of four: one for each slice of each level. A square goes along x first.
struct Taps {
  static constexpr size_t most = 16;

  std::array<Tap, most> all;
  uint32_t count = 0;
  /// Of the first.
  uint32_t level = 0;
};

/// One lane's operands.
struct Lookup {
  Vector position{};
  uint32_t layer = 0;
  Index offset{};
  /// In parts of a level, with the sampler's bias but before its bounds.
  int level = 0;
};

Taps tapsToSample(const Object& object, const Lookup& lookup);
/// The square that a linear filter would read, each of whole weight.
Taps tapsToGather(const Object& object, const Lookup& lookup);
/// For integer coordinates, which ignore the sampler. None where they lie outside.
Taps tapsToLoad(const Object& object, const Index& texel, uint32_t layer);

/// Where a byte would lie in a GPU's array, which keeps small tiles together. Only for counting traffic.
uint64_t tiledAddress(const Object& object, uint32_t level, uint64_t address);

}  // namespace launchlab::sim::texture
