#pragma once

#include <cstdint>

/// Every allocation lies far from every other, so an overrun still tells which array it came from.
namespace launchlab::sim::address {

inline constexpr uint64_t sharedTag = uint64_t{1} << 62;
inline constexpr uint64_t localTag = uint64_t{1} << 61;
inline constexpr uint64_t functionTag = uint64_t{1} << 60;

/// Global memory lies here on every run. Linux puts a program, its heap and its libraries above or below.
inline constexpr uint64_t arenaStart = uint64_t{1} << 40;
inline constexpr uint64_t arenaEnd = uint64_t{80} << 40;

/// Shared addresses must fit 32 bits.
inline constexpr uint32_t mostSharedArrays = 250;
inline constexpr uint32_t largestSharedArray = 1 << 20;
constexpr uint32_t ofShared(uint32_t region) { return ((region + 1) << 23) + (1U << 22); }
constexpr uint32_t sharedRegion(uint64_t address) { return (static_cast<uint32_t>(address) >> 23) - 1; }
/// A shared address has 32 bits, and wraps within them.
constexpr uint64_t genericOfShared(uint64_t address) { return sharedTag + static_cast<uint32_t>(address); }
constexpr bool isShared(uint64_t address) { return address >> 32 == sharedTag >> 32; }

/// Each stack frame has two parts: its local arrays, which the compiler merges, and its parameters.
constexpr uint64_t ofFrame(uint64_t depth, bool parameters) {
  return localTag + (depth << 34) + (uint64_t{parameters} << 33) + (uint64_t{1} << 32);
}
constexpr bool isLocal(uint64_t address) { return address >> 60 == localTag >> 60; }
constexpr uint64_t frameDepth(uint64_t address) { return (address - localTag) >> 34; }
constexpr bool inParameters(uint64_t address) { return ((address >> 33) & 1) != 0; }

}  // namespace launchlab::sim::address
