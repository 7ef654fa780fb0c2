#pragma once

#include "core/sim/address.h"
#include "core/sim/checks/races.h"

namespace launchlab::sim {

/// The array that holds this offset in the block's shared memory, as a wgmma descriptor gives it, or else the last one
/// before it. Null when there is none. The array starts at `address::sharedOffset(region->address)`.
Region* sharedArrayAt(Block& block, uint32_t offset);

/// For an address with a rank.
Region* peerArrayNear(Block& block, uint64_t address);

/// The array that a shared address came from, in this block or with a rank in that one; null when there is none.
inline Region* sharedArrayNear(Block& block, uint64_t address) {
  if (!address::namesSharedArray(address))
    return address::hasRank(address) ? peerArrayNear(block, address)
                                     : sharedArrayAt(block, address::sharedOffset(address));
  uint32_t index = address::sharedRegion(address);
  if (index >= block.shared.size()) index = address::sharedName(address) - 1;
  return index < block.shared.size() ? &block.shared[index] : nullptr;
}

/// The region that a generic address came from; null when there is none.
inline Region* regionNear(Warp& warp, uint64_t address) {
  return address::isShared(address) ? sharedArrayNear(*warp.block, address) : warp.machine->memory.near(address);
}

/// How far past the start of the region that it came from a generic address lies.
inline int64_t offsetIn(const Region& region, uint64_t address) {
  if (region.isShared) address = address::withoutRank(address);
  if (!region.isShared || address::namesSharedArray(address)) return static_cast<int64_t>(address - region.address);
  return int64_t{address::sharedOffset(address)} - address::sharedOffset(region.address);
}

/// Reports an access that starts between the rows of a pitched allocation.
void checkPadding(Warp& warp, unsigned lane, const Region& region, const Access& access, uint64_t offset, bool writes);

/// Where one lane's access lands. It is false when the access is invalid, which has then been reported.
class Place {
 public:
  /// The alignment of a row of a bulk copy, which has its own rules. Zero stands for the access's size.
  static constexpr uint32_t anywhere = 1;

  Place(Warp& warp, unsigned lane, uint64_t address, const Access& access, bool writes, uint32_t alignment = 0);

  explicit operator bool() const { return m_data != nullptr; }
  [[nodiscard]] const char* data() const { return m_data; }
  /// Null for the stack.
  [[nodiscard]] Region* region() const { return m_region; }
  [[nodiscard]] int64_t offset() const { return m_offset; }
  /// Checks the read for races.
  void noteRead() const;
  /// Of the element that starts this many bytes in, as a load sees it.
  [[nodiscard]] Definedness definedness(uint32_t within) const;
  /// Whether every byte of a place in a region is.
  [[nodiscard]] bool isDefined() const;
  /// Checks the write for races, and leaves the bytes defined.
  void write(const char* value) const;
  /// The same with no check, for a write that is checked as an asynchronous one.
  void store(const char* value) const;
  void spoil(uint32_t within, uint32_t count, Definedness blame) const;

 private:
  [[nodiscard]] bool needsRaceCheck() const { return m_region != nullptr && !m_isClaimed && m_warp.machine->checks; }
  [[nodiscard]] int64_t offsetInArray(uint32_t within) const {
    return m_region != nullptr ? static_cast<int64_t>(m_region->offsetInArray(m_offset + within)) : m_offset + within;
  }
  [[nodiscard]] Definedness stateAt(uint32_t within) const;
  void reportStray(bool writes, uint64_t address) const;
  void reportMisaligned(bool writes) const;
  void reportOverrun(bool writes, uint64_t address, uint64_t size) const;
  void explain(BadAccess access, Finding& finding) const;

  Warp& m_warp;
  unsigned m_lane;
  Access m_access;
  Region* m_region = nullptr;
  int64_t m_offset = 0;
  char* m_data = nullptr;
  /// Blocks run side by side, and their claims stand in for the checks.
  bool m_isClaimed = false;
  /// Only on the stack.
  Definedness* m_state = nullptr;
};

/// One lane's access of 1 to 16 bytes, with every check. A bad read gives zeros, and a bad write is dropped.
Definedness readBytes(Warp& warp, const Instruction& instruction, unsigned lane, uint64_t address,
                      std::span<char> bytes);
void writeBytes(Warp& warp, const Instruction& instruction, unsigned lane, uint64_t address,
                std::span<const char> bytes, Definedness state);

}  // namespace launchlab::sim
