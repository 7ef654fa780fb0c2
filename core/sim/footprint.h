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

/// Eight lanes of 32 bits. A typedef, because clang drops the alignment from an alias.
typedef uint32_t Octet __attribute__((vector_size(32), aligned(4)));  // NOLINT(modernize-use-using)

/// Works out its ends and its pattern from its offsets.
inline void summarise(Footprint& footprint) {
  const Offsets& offsets = footprint.offsets;
  uint32_t lowest = UINT32_MAX;
  uint32_t highest = 0;
  for (const uint32_t offset : offsets) {
    lowest = std::min(lowest, offset);
    highest = std::max(highest, offset);
  }
  footprint.lowest = lowest;
  footprint.highest = highest;
  Octet differs{};
  Octet skips{};
  for (unsigned first = 0; first < laneCount; first += 8) {
    const Octet steps = *reinterpret_cast<const Octet*>(&offsets[first]) - offsets[first];
    differs |= steps;
    skips |= steps ^ Octet { 0, 4, 8, 12, 16, 20, 24, 28 };
  }
  const auto none = [](const Octet& octet) {
    const auto* words = reinterpret_cast<const uint64_t*>(&octet);
    return (words[0] | words[1] | words[2] | words[3]) == 0;
  };
  footprint.pattern = none(differs) ? Footprint::Pattern::Same : Footprint::Pattern::Scattered;
  if (none(skips)) footprint.pattern = Footprint::Pattern::Consecutive;
}

}  // namespace launchlab::sim
