#include "core/sim/global_memory.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <climits>

#include "core/base/error.h"
#include "core/base/memory_units.h"
#include "core/base/parallel.h"
#include "core/base/resource_limits.h"
#include "core/base/units.h"
#include "core/sim/address.h"

namespace launchlab::sim {
namespace {

using address::arenaEnd;
using address::arenaStart;

constexpr uint64_t largestRegion = uint64_t{1} << 40;
constexpr uint64_t pageBytes = 4096;
constexpr size_t mostReleasedNamed = 256;
constexpr double secondsPerLook = 0.02;
/// Other workers draw on the same free memory.
constexpr uint64_t bytesPerLook = 64 << 20;
constexpr uint64_t bytesWorthAThread = 4 << 20;
constexpr uint64_t mostKeptFree = 512 << 20;
constexpr const char* sizeAdvice = "Give it a smaller size in [simulator], or with --set.";

/// How far from a region an address still counts as its own. The first 256 hold any 32-bit index of a float4. Each
/// doubling after that takes 1 TiB more of the arena, which so has room for millions.
uint64_t reachAmong(size_t regions) {
  constexpr uint64_t widest = uint64_t{1} << 39;
  if (regions < 32) return widest;
  return regions < 256 ? uint64_t{1} << 36 : widest / std::bit_floor(regions);
}

template <class Extent>
bool reaches(const Extent& extent, uint64_t address) {
  return address - (extent.address - extent.reach) < 2 * extent.reach;
}

}  // namespace

// Nothing is ever stored in the arena, so a refusal does no harm. It comes from `ulimit -v`, or because a sanitizer or
// another simulator has these addresses, which keeps host pointers out of them just as well.
GlobalMemory::GlobalMemory()
    : m_arena(mmap(std::bit_cast<void*>(arenaStart), address::heapEnd - arenaStart, PROT_NONE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0)),
      m_next(arenaStart) {}

GlobalMemory::~GlobalMemory() {
  if (m_arena != MAP_FAILED) munmap(m_arena, address::heapEnd - arenaStart);
}

Region& GlobalMemory::allocate(std::string name, uint64_t bytes) {
  const uint64_t reach = std::max(reachAmong(m_regions.size()), 2 * std::bit_ceil(std::min(bytes, largestRegion)));
  const std::optional<uint64_t> address = bytes <= largestRegion ? findRoom(reach) : std::nullopt;
  if (!address)
    throw UnsupportedError(
        fmt::format("The simulator has no room for '{}' ({}). {}", name, formatBytes(bytes), sizeAdvice));
  return add({std::move(name), bytes, false}, *address, reach);
}

/// It goes round the arena, so that a released address stays unused for as long as it can.
std::optional<uint64_t> GlobalMemory::findRoom(uint64_t reach) {
  // Uneven gaps keep a wrapped index out of a neighbour, and a freed pointer out of a successor.
  const uint64_t gap = m_made < 32 ? 0 : roundUp(((m_made * 0x9E3779B97F4A7C15) >> 24) % (reach / 8), pageBytes);
  for (int lap = 0; lap < 2; ++lap, m_next = arenaStart) {
    while (m_next + gap + (2 * reach) <= arenaEnd) {
      const uint64_t start = m_next;
      const uint64_t end = start + gap + (2 * reach);
      const auto avoid = [&](const Region& other) {
        if (other.address + other.reach > start && other.address < end + other.reach)
          m_next = std::max(m_next, roundUp(other.address + other.reach, pageBytes));
      };
      const auto after = m_regions.lower_bound(end);
      if (after != m_regions.end()) avoid(after->second);
      if (after != m_regions.begin()) avoid(std::prev(after)->second);
      if (m_next == start) return (m_next = end) - reach;
    }
  }
  return std::nullopt;
}

Region& GlobalMemory::allocateAt(std::string name, uint64_t address, uint64_t bytes) {
  return place(std::move(name), address, bytes, nullptr);
}

Region& GlobalMemory::adopt(std::string name, std::span<char> pages) {
  return place(std::move(name), reinterpret_cast<uint64_t>(pages.data()), pages.size(), pages.data());
}

Region& GlobalMemory::place(std::string name, uint64_t address, uint64_t bytes, char* pages) {
  const auto refusal = [&](std::string_view cause) {
    return InputError(fmt::format("'{}' ({}) cannot be put at {:#x}: {}.", name, formatBytes(bytes), address, cause));
  };
  if (address < 4 * pageBytes || address % 4 != 0 || saturatingAdd(address, bytes) > address::functionTag ||
      bytes > largestRegion)
    throw refusal("no buffer can lie there");
  if (auto other = m_regions.upper_bound(address + std::max<uint64_t>(bytes, 1) - 1); other != m_regions.begin())
    if (--other; other->first == address || other->first + other->second.bytes > address)
      throw refusal(fmt::format("'{}' is there", other->second.name));
  // What lies further off is likely to be the host's own.
  return add({std::move(name), bytes, false, pages}, address, 2 * std::max(bytes, pageBytes));
}

Region& GlobalMemory::add(Region region, uint64_t address, uint64_t reach) {
  region.address = address;
  region.number = m_made++;
  region.reach = reach;
  region.skew = address % widestAccess;
  return m_regions.emplace(address, std::move(region)).first->second;
}

bool GlobalMemory::release(uint64_t address) noexcept {
  const auto node = m_regions.extract(address);
  if (node.empty()) return false;
  for (auto& hit : m_hits) hit.store(nullptr, std::memory_order_relaxed);
  m_released.push_front({std::move(node.mapped().name), address, node.mapped().reach, node.mapped().bytes});
  if (m_released.size() > mostReleasedNamed) m_released.pop_back();
  return true;
}

Region* GlobalMemory::search(uint64_t address) {
  const auto next = m_regions.upper_bound(address);
  if (next != m_regions.begin() && std::prev(next)->second.holds(address, 1)) return &std::prev(next)->second;
  if (std::ranges::any_of(m_released, [&](const Released& it) { return it.held(address); })) return nullptr;
  Region* after = next != m_regions.end() && reaches(next->second, address) ? &next->second : nullptr;
  if (next == m_regions.begin()) return after;
  Region& before = std::prev(next)->second;
  const uint64_t offset = address - before.address;
  const bool isNearer = after == nullptr || offset < before.bytes + (after->address - address);
  return isNearer && reaches(before, address) ? &before : after;
}

Region* GlobalMemory::whole(uint64_t address, uint64_t bytes) {
  Region* region = near(address);
  return region != nullptr && region->address == address && region->bytes == bytes ? region : nullptr;
}

const std::string* GlobalMemory::releasedNear(uint64_t address) const {
  auto found = std::ranges::find_if(m_released, [&](const Released& it) { return it.held(address); });
  if (found == m_released.end())
    found = std::ranges::find_if(m_released, [&](const Released& it) { return reaches(it, address); });
  return found != m_released.end() ? &found->name : nullptr;
}

Region& GlobalMemory::holding(uint64_t address, uint64_t bytes) {
  Region* region = near(address);
  if (region == nullptr || !region->holds(address, bytes)) throw DeviceError("CUDA_ERROR_INVALID_VALUE");
  return *region;
}

char* GlobalMemory::commit(uint64_t address, uint64_t bytes, Definedness state) {
  Region& region = holding(address, bytes);
  const bool isWhole = bytes == region.bytes;
  const bool marksEachByte = !isWhole && (state != defined || region.undefinedBytes != 0);
  const uint64_t needed = (region.isCommitted ? 0 : bytes) + (marksEachByte ? bytes / CHAR_BIT : 0);
  requireHostMemory(needed, fmt::format("'{}' on the simulator", region.name));
  requireHeadroom();
  if (isWhole) {
    region.markAll(state);
    region.data.expectFilling();
    region.isCommitted = true;
  } else {
    region.mark(address - region.address, bytes, state);
  }
  return &region.data[address - region.address];
}

void GlobalMemory::inParts(uint64_t bytes, const std::function<void(size_t, size_t)>& work) {
  if (bytes <= bytesWorthAThread) return work(0, bytes);
  for (uint64_t at = 0; at < bytes; at += bytesPerLook, requireHeadroom())
    parallelFor(std::min(bytes - at, bytesPerLook), m_copiesOnAllCores ? bytesWorthAThread : bytesPerLook,
                [&](size_t begin, size_t end) { work(at + begin, at + end); });
}

void GlobalMemory::read(std::span<char> to, uint64_t from) {
  if (to.empty()) return;
  const Region& region = holding(from, to.size());
  const uint64_t offset = from - region.address;
  std::memmove(to.data(), &region.data[offset], to.size());
  for (uint64_t i = 0; i < to.size() && region.poison && region.undefinedBytes != 0; ++i)
    if (region.stateAt(offset + i) == neverWritten) to[i] = static_cast<char>(*region.poison >> ((offset + i) % 4 * 8));
}

void GlobalMemory::write(uint64_t to, std::span<const char> from) {
  if (from.empty()) return;
  char* data = commit(to, from.size(), defined);
  inParts(from.size(), [&](size_t begin, size_t end) { std::memmove(data + begin, &from[begin], end - begin); });
}

void GlobalMemory::copy(uint64_t to, uint64_t from, uint64_t bytes) {
  if (bytes == 0) return;
  const bool isIncomplete = holding(from, bytes).isIncomplete;
  read({commit(to, bytes, defined), bytes}, from);
  if (isIncomplete) near(to)->isIncomplete = true;
}

void GlobalMemory::fill(uint64_t to, uint64_t bytes, uint32_t word, Definedness state) {
  if (bytes == 0) return;
  if (Region* region = whole(to, bytes); word == 0 && region != nullptr && !region->data.isBorrowed()) {
    region->data = Zeroed<char>(bytes);
    region->isCommitted = false;
    return region->markAll(state);
  }
  char* data = commit(to, bytes, state);
  inParts(bytes, [&](size_t begin, size_t end) {
    const uint32_t value = word;  // or it would be read again after every store
    for (char *at = data + begin, *last = data + roundDown(end, sizeof value); at != last; at += sizeof value)
      std::memcpy(at, &value, sizeof value);
  });
  std::memcpy(data + roundDown(bytes, sizeof word), &word, bytes % sizeof word);
}

void GlobalMemory::beginLaunch(const std::set<uint64_t>& onlyRead) {
  for (Region& region : regions()) {
    region.onlyRead = onlyRead.contains(region.address);
    region.gotSuspects = false;
    region.use = {};
  }
}

void GlobalMemory::requireHeadroom() {
  if (m_sinceLook.seconds() < secondsPerLook) return;
  m_sinceLook = {};
  const uint64_t room = freeHostMemory();
  const uint64_t resident = residentMemory();
  if (m_mostResident == 0) {
    m_leastFree = std::min(room / 8, mostKeptFree);
    m_mostResident = saturatingAdd(resident, room - m_leastFree);
  }
  if (room < m_leastFree || resident > m_mostResident)
    throw OutOfHostMemory(
        fmt::format("The simulator has taken {} for the buffers and their checks, and little host memory is left. {}",
                    formatBytes(resident), sizeAdvice));
}

}  // namespace launchlab::sim
