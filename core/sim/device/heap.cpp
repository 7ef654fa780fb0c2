#include "core/sim/device/heap.h"

#include <fmt/core.h>

#include "core/base/memory_units.h"
#include "core/base/units.h"
#include "core/sim/address.h"

namespace launchlab::sim {
namespace {

constexpr uint64_t leastAlignment = 16;
constexpr uint64_t smallSlabBytes = 64 << 10;
constexpr size_t mostFreedNamed = 1 << 17;
/// Each zone of the heap's addresses is cut into units of one size. A block starts in the middle of its unit.
constexpr uint64_t zoneBytes = (address::heapEnd - address::heapStart) / 8;
constexpr uint64_t unitBytesIn(uint64_t zone) { return uint64_t{1} << (16 + (3 * zone)); }
constexpr uint64_t largestBlock = unitBytesIn(7) / 4;

uint64_t unitOfAddress(uint64_t place) {
  return roundDown(place, unitBytesIn((place - address::heapStart) / zoneBytes));
}

}  // namespace

uint64_t heapRoomFor(uint64_t bytes) {
  // From each size up: the default heap over how many such blocks an H200 gave, rounded down.
  // clang-format off
  constexpr auto measured = std::to_array<std::pair<uint64_t, uint64_t>>({
      {0, 92}, {65, 185}, {145, 277}, {225, 370}, {305, 555}, {465, 740}, {768, 1110}, {1000, 2220}, {2193, 4440},
      {4401, 6660}, {8000, 8880}, {10000, 13320}, {16000, 17760}, {20000, 26640}, {32000, 53280}, {60000, 106560},
      {131072, 159840}, {200000, 213120}, {262144, 319680}, {400000, 426240}, {524288, 639480}, {1000000, 1278976},
      {2 << 20, 2558016}, {4 << 20, 4194400}});
  // clang-format on
  const auto above = std::ranges::upper_bound(measured, bytes, {}, &std::pair<uint64_t, uint64_t>::first);
  return std::max(std::prev(above)->second, saturatingAdd(bytes, leastAlignment));
}

uint64_t heapLimitFor(uint64_t bytes) { return roundUp(std::clamp<uint64_t>(bytes, 4 << 20, largestBlock), 64 << 10); }

std::string onLine(const Site& site) { return site.line != 0 ? fmt::format(" on line {}", site.line) : ""; }

std::string nameOf(const DeviceHeap::Block& block) {
  if (block.kind != DeviceHeap::Kind::Allocated)
    return "the device runtime's buffer from the call" + onLine(*block.madeAt);
  return block.madeAt->line != 0 ? "the heap block allocated" + onLine(*block.madeAt) : "a heap block";
}

const Site* DeviceHeap::kept(const Site& site) {
  return &m_sites.try_emplace({site.line, site.file}, site).first->second;
}

uint64_t DeviceHeap::takeUnit(uint64_t bytes) {
  uint64_t zone = 0;
  while (unitBytesIn(zone) / 4 < bytes) ++zone;
  const uint64_t units = zoneBytes / unitBytesIn(zone);
  for (uint64_t tried = 0; tried < units; ++tried) {
    const uint64_t unit = address::heapStart + (zone * zoneBytes) + (m_unitsTaken[zone]++ % units * unitBytesIn(zone));
    const auto found = m_blocks.find(unit);
    if (found == m_blocks.end() || found->second.freedAt != nullptr) return unit;
  }
  throw UnsupportedError(fmt::format("The simulator holds at most {} heap blocks of up to {}.", withCommas(units),
                                     formatBytes(unitBytesIn(zone) / 4)));
}

DeviceHeap::Slab& DeviceHeap::slabFor(uint64_t bytes, const Site* site, Kind kind) {
  const uint64_t stride = std::bit_ceil(std::max(bytes, leastAlignment));
  std::vector<Slab*>& withRoom = m_withRoom[{site, stride, kind}];
  if (withRoom.empty()) {
    Region& region = m_memory.allocate(site->line != 0 ? fmt::format("heap block (line {})", site->line) : "heap block",
                                       std::max(stride, smallSlabBytes));
    region.blockBytes = stride;
    region.holdsParameters = kind != Kind::Allocated;
    region.markAll(neverWritten);
    withRoom.push_back(&m_slabs.emplace_back(Slab{.region = &region, .withRoom = &withRoom}));
  }
  return *withRoom.back();
}

const DeviceHeap::Block* DeviceHeap::allocate(uint64_t bytes, uint64_t alignment, const Site& site, Kind kind) {
  alignment = std::max(alignment, leastAlignment);
  const uint64_t room = kind == Kind::Allocated ? heapRoomFor(bytes) : 0;
  if (saturatingAdd(m_used, room) > limit || saturatingAdd(bytes, alignment) > largestBlock) {
    m_refused = saturatingAdd(m_refused, room);
    m_shortage = {kept(site), std::max(m_shortage.largest, bytes), saturatingAdd(m_used, m_refused)};
    return nullptr;
  }
  const uint64_t unit = takeUnit(bytes + alignment);
  const uint64_t middle = unit + (unitBytesIn((unit - address::heapStart) / zoneBytes) / 2);
  const Site* madeAt = kept(site);
  Slab& slab = slabFor(bytes, madeAt, kind);
  const auto offset = static_cast<uint32_t>(slab.used);
  ++slab.live;
  slab.used += slab.region->blockBytes;
  if (slab.used == slab.region->bytes) slab.withRoom->pop_back();
  m_used += room;
  // It is no better aligned than a GPU promises.
  return &(m_blocks[unit] = {middle + alignment, bytes, &slab, madeAt, nullptr, offset, kind});
}

const Region* DeviceHeap::release(const Block& block, const Site& site) {
  const uint64_t unit = unitOfAddress(block.address);
  Slab& slab = *block.slab;
  Region& region = *slab.region;
  m_blocks.at(unit).freedAt = kept(site);
  if (block.kind == Kind::Allocated) m_used -= heapRoomFor(block.bytes);
  // Undefined values that were stored in it have ended up nowhere.
  if (!region.suspectPieces.empty()) region.mark(block.offset, block.bytes, neverWritten);
  m_freed.push_back(unit);
  if (m_freed.size() > mostFreedNamed) {
    const auto oldest = m_blocks.find(m_freed.front());
    if (oldest != m_blocks.end() && oldest->second.freedAt != nullptr) m_blocks.erase(oldest);
    m_freed.pop_front();
  }
  // Room is used again only by the slab, so that no block inherits another's history of accesses.
  if (--slab.live != 0 || slab.used != region.bytes) return nullptr;
  slab.used = 0;
  slab.withRoom->push_back(&slab);
  region.markAll(neverWritten);
  region.shadow = {};
  return &region;
}

const DeviceHeap::Block* DeviceHeap::near(uint64_t address) const {
  const auto found = address::isHeap(address) ? m_blocks.find(unitOfAddress(address)) : m_blocks.end();
  return found != m_blocks.end() ? &found->second : nullptr;
}

void DeviceHeap::reset() {
  for (const Slab& slab : m_slabs) m_memory.release(slab.region->address);
  m_blocks = {};
  m_freed.clear();
  m_unitsTaken = {};
  m_slabs.clear();
  m_withRoom.clear();
  m_used = m_refused = 0;
  m_shortage = {};
  limit = defaultHeapLimit;
}

}  // namespace launchlab::sim
