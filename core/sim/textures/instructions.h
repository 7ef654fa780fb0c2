#pragma once

#include "core/sim/decode/builder.h"

namespace launchlab::sim::texture {

/// tex, tld4 and txq; and suld, sust, sured and suq. Each is false for any other statement.
bool decodeFetch(Builder& builder);
bool decodeSurface(Builder& builder);

/// Whether a word of PTX, such as "tex.2d.v4.f32.f32", is one of those.
bool usesObject(std::string_view instruction);

/// What one such instruction moves for a warp, as far as costs go: a texel for each lane that touches memory.
struct Traffic {
  /// As `tiledAddress` gives them.
  std::array<uint64_t, laneCount> addresses{};
  Mask lanes = 0;
  uint32_t bytes = 0;
  /// The most times that a lane's fetch goes through the filter.
  uint32_t passes = 1;
  bool isFiltered = false;
  bool isOfBuffer = false;
};

/// Before it runs. They report and change nothing.
Traffic trafficOfFetch(Warp& warp, const Instruction& instruction, Mask active);
Traffic trafficOfSurface(Warp& warp, const Instruction& instruction, Mask active);

}  // namespace launchlab::sim::texture
