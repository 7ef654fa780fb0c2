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
/// Textures' objects and arrays' handles come next, and then the device heap's blocks, which are in no region there.
inline constexpr uint64_t heapStart = uint64_t{81} << 40;
inline constexpr uint64_t heapEnd = uint64_t{85} << 40;
constexpr bool isHeap(uint64_t address) { return address - heapStart < heapEnd - heapStart; }

/// A shared address has 32 bits:
///   0 to 17   its offset in the block's shared memory, as on a GPU, so that swizzles and wgmma's descriptors work
///   18 to 23  room for an overrun in either direction; a kernel with over seven arrays numbers them in 20 to 23 too
///   24 to 27  a block's rank in its cluster, where a GPU has it
///   28 to 30  the array's name, from 1; with 0 the address is plain, and its offset alone finds the array
///   31        the rank counts; otherwise the address is in the block that uses it
inline constexpr uint32_t sharedOffsetMask = (1U << 18) - 1;
inline constexpr uint32_t sharedNames = 7;
inline constexpr uint32_t namedSharedArrays = sharedNames * 16;
inline constexpr uint32_t largestSharedArray = 1 << 20;
/// The system's own shared memory comes before the kernel's.
inline constexpr uint32_t reservedSharedBytes = 1024;

constexpr uint32_t ofShared(uint32_t array, uint32_t offset) {
  if (array >= namedSharedArrays) return offset;
  return ((array % sharedNames + 1) << 28) + (((array / sharedNames) ^ 8) << 20) + (1U << 19) + offset;
}
constexpr uint32_t sharedName(uint64_t address) { return static_cast<uint32_t>(address) >> 28; }
constexpr bool namesSharedArray(uint64_t address) { return sharedName(address) - 1 < sharedNames; }
/// Of an address that names an array.
constexpr uint32_t sharedRegion(uint64_t address) {
  return sharedName(address) - 1 + (sharedNames * (((address >> 20) & 15) ^ 8));
}
/// The offset in the block's shared memory, of an array's own address or of one whose name was masked away.
constexpr uint32_t sharedOffset(uint64_t address) {
  const auto low = static_cast<uint32_t>(address);
  return ((low >> 18) & 3) == 2 && (low >> 24 == 0 || namesSharedArray(low)) ? low & sharedOffsetMask : low;
}

constexpr bool hasRank(uint64_t address) { return ((address >> 31) & 1) != 0; }
constexpr uint32_t rankOf(uint64_t address) { return (address >> 24) & 15; }
/// Both keep a generic address generic.
constexpr uint64_t withoutRank(uint64_t address) {
  return hasRank(address) ? address & ~uint64_t{0x8F000000} : address;
}
constexpr uint64_t withRank(uint64_t address, uint32_t rank) {
  return (address & ~uint64_t{0x0F000000}) | (1U << 31) | ((rank & 15) << 24);
}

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
