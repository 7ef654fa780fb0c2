#pragma once

#include <optional>

#include "core/sim/region.h"

namespace launchlab::sim {

/// A warp's access when every lane is aligned and inside one region, which is nearly always.
struct Footprint {
  /// Of each eight lanes, for 4-byte elements.
  enum class Pattern : uint8_t { Scattered, Same, Consecutive };

  /// Null when the access is not that simple.
  Region* region = nullptr;
  /// Inactive lanes repeat an active one's, so that all 32 can be read.
  alignas(32) Offsets offsets;
  uint32_t lowest = 0;
  uint32_t highest = 0;
  /// All the offsets or-ed together.
  uint32_t bits = 0;
  Pattern pattern = Pattern::Scattered;
  /// The constant part of the address that it was made for.
  uint64_t constant = 0;
  /// Where the race check put its offsets aside, if it did.
  std::optional<uint32_t> deferredAs;

  [[nodiscard]] bool isWithinOneRowOfBanks() const { return region->isShared && highest - lowest < 128; }
};

}  // namespace launchlab::sim
