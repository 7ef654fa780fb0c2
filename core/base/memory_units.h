#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>

#include "core/base/dim3.h"

// How a GPU divides its memory. The simulator's counters, the estimate and the Memory view all go by these.

namespace launchlab::inline base {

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

/// The most words that any one bank is asked for, by accesses of this size. Sorts the addresses.
template <class Address>
unsigned deepestBank(std::span<Address> addresses, uint32_t bytes, bool countsRepeats = false) {
  if (!std::is_sorted(addresses.begin(), addresses.end())) std::sort(addresses.begin(), addresses.end());
  const auto shift = std::bit_width(std::max<uint32_t>(bytes, bankBytes) - 1);
  std::array<uint8_t, bankCount> depths{};
  uint8_t deepest = 1;
  uint64_t last = UINT64_MAX;
  for (const Address at : addresses)
    if (std::exchange(last, at >> shift) != at >> shift || countsRepeats)
      deepest = std::max(deepest, ++depths[(at % (bankCount * bankBytes)) >> shift]);
  return deepest;
}

/// Calls `visit` with the turns that shared memory takes over each part of a warp that it serves together.
template <class Offset, class Visit>
void forEachBankPass(const std::array<Offset, warpSize>& offsets, uint32_t lanes, uint32_t bytes, const Visit& visit) {
  const uint32_t together = lanesServedTogether(bytes);
  for (uint32_t first = 0; first < warpSize; first += together) {
    std::array<uint32_t, warpSize> served;
    size_t count = 0;
    for (uint32_t left = lanes & (UINT32_MAX >> (warpSize - together) << first); left != 0; left &= left - 1)
      served[count++] = offsets[std::countr_zero(left)];
    visit(deepestBank(std::span(served.data(), count), bytes));
  }
}

/// Rounds down, also before an array's start.
constexpr int64_t unitOf(int64_t offset, int64_t unit) { return (offset - (offset < 0 ? unit - 1 : 0)) / unit; }

}  // namespace launchlab::inline base
