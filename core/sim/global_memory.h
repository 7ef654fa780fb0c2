#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <ranges>
#include <span>

#include "core/base/error.h"
#include "core/base/stopwatch.h"
#include "core/sim/region.h"

namespace launchlab::sim {

class OutOfHostMemory : public UnsupportedError {
 public:
  using UnsupportedError::UnsupportedError;
};

/// Global and constant memory. Its addresses come from an arena that this process reserves and cannot read, so they are
/// no host pointer's. What they hold is kept elsewhere, and takes memory only once it is touched.
/// Whatever would take more memory than is free throws an UnsupportedError.
class GlobalMemory {
 public:
  GlobalMemory();
  GlobalMemory(const GlobalMemory&) = delete;
  GlobalMemory& operator=(const GlobalMemory&) = delete;
  ~GlobalMemory();

  /// Zeros, far from every other region. The same calls give the same addresses on every run.
  Region& allocate(std::string name, uint64_t bytes);
  /// Zeros at a given multiple of 4, however close its neighbours. Throws an InputError where they would overlap.
  Region& allocateAt(std::string name, uint64_t address, uint64_t bytes);
  /// The same for host memory, which kernels then use in place. It must outlive the region.
  Region& adopt(std::string name, std::span<char> pages);
  /// False, and nothing happens, unless a region starts there. Not for one that a paused launch may use.
  bool release(uint64_t address) noexcept;

  /// The region that the address belongs to, even if it is far outside it; null when there is none. Several
  /// threads may ask at once.
  [[nodiscard]] Region* near(uint64_t address) {
    std::atomic<Region*>& hit = m_hits[((address >> 24) * 0x9E3779B97F4A7C15) >> 56];
    Region* region = hit.load(std::memory_order_relaxed);
    if (region != nullptr && address - region->address < region->bytes) return region;
    if (region = search(address); region != nullptr) hit.store(region, std::memory_order_relaxed);
    return region;
  }
  /// Null unless these are all of a region's bytes.
  [[nodiscard]] Region* whole(uint64_t address, uint64_t bytes);
  /// The name of a lately released region that the address belonged to; null when there is none.
  [[nodiscard]] const std::string* releasedNear(uint64_t address) const;
  [[nodiscard]] auto regions() { return std::views::values(m_regions); }

  /// For a host whose own memory any thread may touch: large copies and fills then use every core.
  void copyOnAllCores() { m_copiesOnAllCores = true; }
  /// The host's copies. Each throws a DeviceError unless all the bytes lie in one region.
  void read(std::span<char> to, uint64_t from);
  void write(uint64_t to, std::span<const char> from);
  void copy(uint64_t to, uint64_t from, uint64_t bytes);
  /// Repeats a word, and ends with part of one if need be. Zeros throughout a region take no memory.
  void fill(uint64_t to, uint64_t bytes, uint32_t word, Definedness state = defined);

  /// The launch has only const pointers to the regions at these addresses.
  void beginLaunch(const std::set<uint64_t>& onlyRead);
  /// Throws OutOfHostMemory once touching pages has left the machine little. It is cheap enough to call often.
  void requireHeadroom();

 private:
  struct Released {
    std::string name;
    uint64_t address;
    uint64_t reach;
    uint64_t bytes;

    [[nodiscard]] bool held(uint64_t place) const { return place - address < bytes; }
  };

  Region* search(uint64_t address);
  std::optional<uint64_t> findRoom(uint64_t reach);
  Region& place(std::string name, uint64_t address, uint64_t bytes, char* pages);
  Region& add(Region region, uint64_t address, uint64_t reach);
  Region& holding(uint64_t address, uint64_t bytes);
  /// Makes bytes ready for the host to write.
  char* commit(uint64_t address, uint64_t bytes, Definedness state);

  /// Calls `work(begin, end)` on ranges of that many bytes that start at multiples of 4.
  void inParts(uint64_t bytes, const std::function<void(size_t, size_t)>& work);

  void* m_arena;
  bool m_copiesOnAllCores = false;
  std::map<uint64_t, Region> m_regions;
  /// The last hit for each hash of an address, since a kernel takes turns among its buffers.
  std::array<std::atomic<Region*>, 256> m_hits{};
  std::deque<Released> m_released;
  uint64_t m_next;
  uint64_t m_made = 0;
  Stopwatch m_sinceLook;
  /// From the first look: how large this process may grow, and how much must stay free.
  uint64_t m_mostResident = 0;
  uint64_t m_leastFree = 0;
};

}  // namespace launchlab::sim
