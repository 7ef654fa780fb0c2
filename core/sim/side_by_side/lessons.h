#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "core/base/memory_units.h"

namespace launchlab::sim {

/// How closely a shared array is watched. Each costs more than the one before.
enum class Watch : uint8_t {
  /// Between two barriers it is either read or written, so only its writers are told apart.
  Writers,
  Everyone,
  /// By the race check itself, which knows every kind of order.
  Exactly
};

/// What a kernel's attempts have shown of how it uses memory. Each starts from the cheapest assumptions.
struct Lessons {
  struct Shared {
    Watch watch = Watch::Writers;
    uint32_t unitBytes = widestAccess;
  };

  std::vector<Shared> shared;
  /// By Region::number: the buffers that are written, and the size that all their accesses are multiples of.
  std::map<uint64_t, uint32_t> unitBytes;
};

/// Ends an attempt whose assumptions were wrong. The lessons have been mended for the next.
struct StartOver {};

/// The largest unit that an access is made of.
constexpr uint32_t unitOfAccess(uint64_t offset, uint32_t bytes) {
  const uint64_t bits = offset | bytes | widestAccess;
  return bits & -bits;
}

}  // namespace launchlab::sim
