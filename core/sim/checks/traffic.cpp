#include "core/sim/checks/traffic.h"

#include <algorithm>
#include <span>

#include "core/base/arithmetic.h"
#include "core/base/memory_units.h"

namespace launchlab::sim {
namespace {

std::span<uint32_t> distinct(Offsets& room, const Offsets& offsets, Mask lanes) {
  size_t count = 0;
  forEachLane(lanes, [&](unsigned lane) { room[count++] = offsets[lane]; });
  const std::span<uint32_t> values(room.data(), count);
  if (!std::is_sorted(values.begin(), values.end())) std::sort(values.begin(), values.end());
  return {values.begin(), std::unique(values.begin(), values.end())};
}

}  // namespace

void countBankConflicts(LineCost& cost, const Offsets& offsets, Mask lanes, uint32_t bytes) {
  forEachBankPass(offsets, lanes, bytes, [&](unsigned turns) { cost.bankConflicts += turns - 1; });
}

void countSectors(LineCost& cost, const Offsets& offsets, Mask lanes, uint32_t bytes) {
  Offsets room;
  const std::span<uint32_t> starts = distinct(room, offsets, lanes);
  cost.idealSectors += ceilDiv(starts.size() * bytes, sectorBytes);
  for (size_t i = 0; i < starts.size(); ++i)
    cost.sectors += i == 0 || starts[i] / sectorBytes != starts[i - 1] / sectorBytes ? 1 : 0;
}

void countTraffic(LineCost& cost, const Footprint& footprint, Mask lanes, uint32_t bytes) {
  const Offsets& offsets = footprint.offsets;
  if (footprint.region->isShared) return countBankConflicts(cost, offsets, lanes, bytes);
  constexpr Mask firstOfEachEight = 0x01010101;
  if (footprint.pattern == Footprint::Pattern::Same) lanes = firstOfEachEight;
  const bool wholeSectors = lanes == allLanes && bytes == 4 && footprint.pattern == Footprint::Pattern::Consecutive &&
                            (offsets[0] | offsets[8] | offsets[16] | offsets[24]) % sectorBytes == 0;
  if (!wholeSectors) return countSectors(cost, offsets, lanes, bytes);
  Offsets room;
  const size_t sectors = distinct(room, offsets, firstOfEachEight).size();
  cost.sectors += sectors;
  cost.idealSectors += sectors;
}

}  // namespace launchlab::sim
