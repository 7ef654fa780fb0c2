#pragma once

#include <algorithm>
#include <cstdint>

#include "core/base/dim3.h"

// How a GPU divides its memory. The simulator's counters, the estimate and the Memory view all go by these.

namespace launchlab {

/// Global memory moves in sectors.
inline constexpr int sectorBytes = 32;
/// Shared memory is dealt out to the banks a word at a time.
inline constexpr int bankCount = 32;
inline constexpr int bankBytes = 4;
/// The most bytes that one lane moves at once.
inline constexpr uint32_t widestAccess = 32;

/// Wide accesses to shared memory are served a half or a quarter of a warp at a time.
constexpr uint32_t lanesServedTogether(uint32_t bytesPerLane) {
  return std::min<uint32_t>(warpSize, bankCount * bankBytes / bytesPerLane);
}

/// Rounds down, also before an array's start.
constexpr int64_t unitOf(int64_t offset, int64_t unit) { return (offset - (offset < 0 ? unit - 1 : 0)) / unit; }

}  // namespace launchlab
