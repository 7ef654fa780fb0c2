#pragma once

#include <array>
#include <deque>
#include <list>
#include <map>
#include <unordered_map>

#include "core/sim/code.h"
#include "core/sim/global_memory.h"

namespace launchlab::sim {

inline constexpr uint64_t defaultHeapLimit = 8 << 20;

/// What device code has allocated. Blocks' addresses lie far apart and are not soon used again, so an overrun or a
/// stale pointer names its block. Their contents lie side by side, in a region for each line and class of size.
class DeviceHeap {
 public:
  enum class Kind : uint8_t {
    Allocated,
    /// A child's parameters or an error's name, which take none of the heap's room.
    OfTheRuntime,
    /// These stand for pointers that a child was given and cannot use.
    ParentsShared,
    ParentsLocal
  };
  struct Slab {
    Region* region = nullptr;
    uint64_t used = 0;
    uint64_t live = 0;
    /// Where it goes when it has been filled and emptied.
    std::vector<Slab*>* withRoom = nullptr;
  };
  struct Block {
    uint64_t address = 0;
    uint64_t bytes = 0;
    Slab* slab = nullptr;
    const Site* madeAt = nullptr;
    /// Null while it lives.
    const Site* freedAt = nullptr;
    /// In its slab's region.
    uint32_t offset = 0;
    Kind kind = Kind::Allocated;

    [[nodiscard]] bool holds(uint64_t first, uint64_t count) const {
      return first - address <= bytes && count <= bytes - (first - address);
    }
    [[nodiscard]] char* data() const { return &slab->region->data[offset]; }
  };
  /// The allocations that have failed.
  struct Shortage {
    const Site* latestAt = nullptr;
    uint64_t largest = 0;
    /// A limit under which they and the live blocks would have fitted.
    uint64_t wanted = 0;
  };

  explicit DeviceHeap(GlobalMemory& memory) : m_memory(memory) {}

  /// Never written. Null when the heap has no room. `alignment` is a power of two.
  const Block* allocate(uint64_t bytes, uint64_t alignment, const Site& site, Kind kind = Kind::Allocated);
  /// Of a live block. Returns its region if that now starts afresh.
  const Region* release(const Block& block, const Site& site);
  /// The block, live or lately freed, that the address came from, even if it is well outside it. Several threads may
  /// ask at once.
  [[nodiscard]] const Block* near(uint64_t address) const;
  /// Between launches: frees everything, and goes back to the default limit.
  void reset();

  [[nodiscard]] uint64_t used() const { return m_used; }
  [[nodiscard]] const Shortage& shortage() const { return m_shortage; }

  uint64_t limit = defaultHeapLimit;

 private:
  static constexpr size_t zoneCount = 8;

  const Site* kept(const Site& site);
  uint64_t takeUnit(uint64_t bytes);
  Slab& slabFor(uint64_t bytes, const Site* site, Kind kind);

  GlobalMemory& m_memory;
  /// By the start of the unit of addresses that each has to itself.
  std::unordered_map<uint64_t, Block> m_blocks;
  std::deque<uint64_t> m_freed;
  std::array<uint64_t, zoneCount> m_unitsTaken{};
  std::list<Slab> m_slabs;
  std::map<std::tuple<const Site*, uint64_t, Kind>, std::vector<Slab*>> m_withRoom;
  std::map<std::pair<int, std::string>, Site> m_sites;
  uint64_t m_used = 0;
  uint64_t m_refused = 0;
  Shortage m_shortage;
};

/// What a block takes of the heap. It errs low, so that a program which fits on a GPU fits here.
uint64_t heapRoomFor(uint64_t bytes);
/// What cudaDeviceSetLimit makes of a request.
uint64_t heapLimitFor(uint64_t bytes);

/// "the heap block allocated on line 12"
std::string nameOf(const DeviceHeap::Block& block);
/// " on line 12", or nothing for a library's.
std::string onLine(const Site& site);

}  // namespace launchlab::sim
