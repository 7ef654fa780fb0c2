#include "core/sim/side_by_side/shape.h"

#include "core/sim/checks/traffic.h"

namespace launchlab::sim {

void Shape::findRuns() {
  touch::Run* run = nullptr;
  forEachLane(m_lanes, [&](unsigned lane) {
    const uint32_t offset = m_footprint.offsets[lane];
    if (run != nullptr && run->elements == 1 && offset == run->offset)
      run->isBroadcast = true;
    else if (run != nullptr && !run->isBroadcast && lane == run->firstLane + run->elements &&
             offset == run->offset + (run->elements * m_bytes))
      ++run->elements;
    else
      *(run = &m_runs[m_runCount++]) = {offset, static_cast<uint8_t>(lane)};
  });
}

[[gnu::noinline]] void Shape::learnTraffic(Region& region, uint32_t offset) {
  m_hasTraffic = !region.readOnly && !(region.isShared && m_footprint.highest < bankCount * bankBytes);
  if (!m_hasTraffic) {
    m_phasesKnown = allLanes;
    return;
  }
  const uint32_t phase = offset % sectorBytes;
  Footprint placed = m_footprint;
  placed.region = &region;
  for (uint32_t& own : placed.offsets) own += phase;
  placed.lowest += phase;
  placed.highest += phase;
  LineCost cost;
  sim::countTraffic(cost, placed, m_lanes, m_bytes);
  m_traffic[phase] = {static_cast<uint8_t>(cost.sectors), static_cast<uint8_t>(cost.idealSectors),
                      static_cast<uint8_t>(cost.bankConflicts)};
  m_phasesKnown |= 1U << phase;
}

}  // namespace launchlab::sim
