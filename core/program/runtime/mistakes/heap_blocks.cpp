#include "core/program/runtime/mistakes/heap_blocks.h"

#include <unistd.h>

#include <cstdlib>

#include "core/program/runtime/mistakes/pointer_findings.h"

namespace launchlab::runtime {
namespace {

/// What glibc keeps before each block.
struct BlockHeader {
  uint64_t previous;
  uint64_t sizeAndFlags;

  [[nodiscard]] uint64_t size() const { return sizeAndFlags & ~uint64_t{7}; }
  [[nodiscard]] uint64_t flags() const { return sizeAndFlags & 7U; }
  [[nodiscard]] bool isPlausible() const {
    return size() >= 2 * sizeof(BlockHeader) && size() % sizeof(BlockHeader) == 0;
  }
};
constexpr uint64_t hasOwnMapping = 2;

/// Taken before the program starts, so that the program's blocks follow it.
const void* const firstBlock = std::malloc(1);

BlockHeader headerBefore(uint64_t address) { return std::bit_cast<const BlockHeader*>(address)[-1]; }

/// Only a walk from a known block tells a header from data. It is slow, so a process gets only so many steps.
bool isReachedByWalking(uint64_t address) {
  static uint64_t stepsLeft = 20'000'000;
  auto at = reinterpret_cast<uint64_t>(firstBlock);
  for (; at < address && stepsLeft > 0 && headerBefore(at).isPlausible(); --stepsLeft)
    at = saturatingAdd(at, headerBefore(at).size());
  return at == address;
}

}  // namespace

std::optional<uint64_t> heapBlockShorterThan(uint64_t address, uint64_t bytes) {
  if (address % sizeof(BlockHeader) != 0) return std::nullopt;
  const bool isInHeap =
      address > reinterpret_cast<uint64_t>(firstBlock) && address < reinterpret_cast<uint64_t>(sbrk(0));
  if (!isInHeap && (address % hostPageBytes() != sizeof(BlockHeader) || !isMapped(address, 1))) return std::nullopt;
  const BlockHeader header = headerBefore(address);
  // A block in the heap also has the first word of the next one's header.
  const uint64_t room = header.size() - (isInHeap ? sizeof(uint64_t) : sizeof header);
  if (!header.isPlausible() || room >= bytes) return std::nullopt;
  const bool isBlock =
      isInHeap ? header.flags() < hasOwnMapping && isReachedByWalking(address)
               : header.flags() == hasOwnMapping && header.previous == 0 && header.size() % hostPageBytes() == 0;
  return isBlock ? std::optional(room) : std::nullopt;
}

}  // namespace launchlab::runtime
