#pragma once

#include <cstdint>
#include <limits>

namespace launchlab::inline base {

/// Sizes stick at this value instead of wrapping, so an absurd size still compares as too large.
inline constexpr uint64_t saturated = std::numeric_limits<uint64_t>::max();

constexpr uint64_t saturatingAdd(uint64_t a, uint64_t b) { return a > saturated - b ? saturated : a + b; }

constexpr uint64_t saturatingMultiply(uint64_t a, uint64_t b) {
  uint64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? saturated : product;
}

constexpr uint64_t ceilDiv(uint64_t a, uint64_t b) { return (a / b) + (a % b != 0 ? 1 : 0); }
constexpr uint64_t roundUp(uint64_t a, uint64_t unit) { return saturatingMultiply(ceilDiv(a, unit), unit); }
constexpr uint64_t roundDown(uint64_t a, uint64_t unit) { return a / unit * unit; }

}  // namespace launchlab::inline base
