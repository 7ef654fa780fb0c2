#include "core/sim/checks/traffic.h"

#include <algorithm>
#include <span>

#include "core/base/arithmetic.h"
#include "core/base/memory_units.h"

namespace launchlab::sim {
namespace {

std::span<uint32_t> distinct(Offsets& room, const Offsets& offsets, Mask lanes, uint32_t unit) {
  size_t count = 0;
  forEachLane(lanes, [&](unsigned lane) { room[count++] = offsets[lane] & ~(unit - 1); });
  const std::span<uint32_t> values(room.data(), count);
  if (!std::is_sorted(values.begin(), values.end())) std::sort(values.begin(), values.end());
  return {values.begin(), std::unique(values.begin(), values.end())};
}

}  // namespace

void countTraffic(LineCost& cost, const Footprint& footprint, Mask lanes, uint32_t bytes) {
  const Offsets& offsets = footprint.offsets;
  Offsets room;
  if (!footprint.region->isShared) {
    const bool wholeSectors = lanes == allLanes && bytes == 4 && footprint.pattern == Footprint::Pattern::Consecutive &&
                              (offsets[0] | offsets[8] | offsets[16] | offsets[24]) % sectorBytes == 0;
    if (wholeSectors) {
      const size_t sectors = distinct(room, offsets, 0x01010101, 1).size();
      cost.sectors += sectors;
      cost.idealSectors += sectors;
      return;
    }
    const std::span<uint32_t> starts = distinct(room, offsets, lanes, 1);
    cost.idealSectors += ceilDiv(starts.size() * bytes, sectorBytes);
    for (size_t i = 0; i < starts.size(); ++i)
      cost.sectors += i == 0 || starts[i] / sectorBytes != starts[i - 1] / sectorBytes ? 1 : 0;
    return;
  }
  const unsigned lanesPerPass = lanesServedTogether(bytes);
  for (unsigned first = 0; first < laneCount; first += lanesPerPass) {
    std::array<uint8_t, bankCount> words{};
    uint8_t deepest = 1;
    const Mask served = lanes & (allLanes >> (laneCount - lanesPerPass) << first);
    for (const uint32_t offset : distinct(room, offsets, served, bankBytes))
      deepest = std::max(deepest, ++words[offset / bankBytes % bankCount]);
    cost.bankConflicts += deepest - 1;
  }
}

}  // namespace launchlab::sim
