#pragma once

#include <span>

#include "core/base/memory_units.h"
#include "core/sim/footprint.h"
#include "core/sim/side_by_side/touch.h"

namespace launchlab::sim {

/// Where the lanes of one load or store lie from the lowest of them. It seldom changes from one warp or round to the
/// next, so all that follows from it is worked out once.
class Shape {
 public:
  /// False when the lanes lie too far apart to have one.
  template <class Word>
  bool take(const Word* addresses, Mask lanes, uint32_t bytes) {
    return (lanes == allLanes ? fitsAllLanes(addresses) : lanes == m_lanes && fits(addresses)) ||
           learn(addresses, lanes, bytes);
  }

  template <class Word>
  bool fitsAllLanes(const Word* addresses) const {
    typedef Word Words __attribute__((vector_size(32), aligned(4)));  // NOLINT(modernize-use-using): as for Octet
    const Words* given = reinterpret_cast<const Words*>(addresses);
    const Words* known = sizeof(Word) == 8 ? reinterpret_cast<const Words*>(m_wideOffsets.data())
                                           : reinterpret_cast<const Words*>(m_footprint.offsets.data());
    const Words lowest = Words{} + addresses[m_lowestLane];
    Words differs{};
    for (unsigned i = 0; i < laneCount * sizeof(Word) / sizeof(Words); ++i) differs |= (given[i] - known[i]) ^ lowest;
    const auto* parts = reinterpret_cast<const uint64_t*>(&differs);
    return m_lanes == allLanes && (parts[0] | parts[1] | parts[2] | parts[3]) == 0;
  }

  /// Its offsets start at zero, and it has no region.
  [[nodiscard]] const Footprint& footprint() const { return m_footprint; }
  [[nodiscard]] unsigned lowestLane() const { return m_lowestLane; }
  [[nodiscard]] uint32_t bytes() const { return m_bytes; }
  /// From the first byte to the end of the last.
  [[nodiscard]] uint64_t span() const { return uint64_t{m_footprint.highest} + m_bytes; }
  [[nodiscard]] std::span<const touch::Run> runs() {
    if (m_runCount == 0) findRuns();
    return {m_runs.data(), m_runCount};
  }

  /// Each is for an access whose lowest lane is at `offset`.
  [[nodiscard]] bool knowsTraffic(uint32_t offset) const {
    return ((m_phasesKnown >> (offset % sectorBytes)) & 1) != 0;
  }
  [[nodiscard]] bool hasTraffic() const { return m_hasTraffic; }
  void learnTraffic(Region& region, uint32_t offset);
  void countTraffic(Warp& warp, uint32_t site, uint32_t offset) const {
    if (!m_hasTraffic) return;
    const Traffic& traffic = m_traffic[offset % sectorBytes];
    LineCost& cost = warp.machine->costs[site];
    cost.sectors += traffic.sectors;
    cost.idealSectors += traffic.idealSectors;
    cost.bankConflicts += traffic.bankConflicts;
  }
  void forgetTraffic() { m_phasesKnown = 0; }

 private:
  struct Traffic {
    uint8_t sectors;
    uint8_t idealSectors;
    uint8_t bankConflicts;
  };

  template <class Word>
  bool fits(const Word* addresses) const {
    const Word lowest = addresses[m_lowestLane];
    Word differs = 0;
    const auto compare = [&](unsigned lane) { differs |= (addresses[lane] - lowest) ^ m_footprint.offsets[lane]; };
    forEachLane(m_lanes, compare);
    return differs == 0;
  }

  template <class Word>
  bool learn(const Word* addresses, Mask lanes, uint32_t bytes) {
    // Counted from well below the first lane, so that they need no sign.
    constexpr Word lead = Word{1} << 30;
    const Word start = addresses[std::countr_zero(lanes)] - lead;
    Offsets& offsets = m_footprint.offsets;
    offsets.fill(lead);
    Word bits = 0;
    forEachLane(lanes, [&](unsigned lane) {
      bits |= addresses[lane] - start;
      offsets[lane] = static_cast<uint32_t>(addresses[lane] - start);
    });
    m_lanes = 0;
    if (bits >= 2 * lead || (bits & (bytes - 1)) != 0) return false;
    summarise(m_footprint);
    const uint32_t lowest = std::exchange(m_footprint.lowest, 0);
    for (uint32_t& offset : offsets) offset -= lowest;
    if (sizeof(Word) == 8) std::ranges::copy(offsets, m_wideOffsets.begin());
    m_footprint.highest -= lowest;
    m_lowestLane = std::countr_zero(lanes);
    while (offsets[m_lowestLane] != 0) ++m_lowestLane;
    m_lanes = lanes;
    m_bytes = bytes;
    m_runCount = m_phasesKnown = 0;
    return true;
  }

  void findRuns();

  Footprint m_footprint{};
  alignas(32) std::array<uint64_t, laneCount> m_wideOffsets{};
  Mask m_lanes = 0;
  unsigned m_lowestLane = 0;
  uint32_t m_bytes = 0;
  /// By the offset within a sector.
  Mask m_phasesKnown = 0;
  bool m_hasTraffic = false;
  std::array<Traffic, sectorBytes> m_traffic{};
  uint32_t m_runCount = 0;
  std::array<touch::Run, laneCount> m_runs;
};

}  // namespace launchlab::sim
