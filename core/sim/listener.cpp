#include "core/sim/listener.h"

namespace launchlab::sim {

bool Listeners::noteIfFollowed(const Warp& warp, const Footprint& footprint, const Access& access, Mask lanes,
                               bool writes) {
  const Region& region = *footprint.region;
  const auto follows = [&](Listener* listener) { return listener->follows(warp, region, access); };
  if (region.holdsParameters || std::ranges::none_of(of(Topic::Accesses), follows)) return false;
  m_untold.push_back({access, writes, &region, region.bytes, lanes});
  forEachLane(lanes, [&](unsigned lane) { m_untold.back().offsets[lane] = footprint.offsets[lane]; });
  return true;
}

AccessEvent& Listeners::join(unsigned lane, const Access& access, bool writes, const Region* region,
                             uint64_t arrayBytes) {
  // A lane may make many accesses in one instruction, and each goes on from its last.
  const auto hasLane = [&](const AccessEvent& event) { return ((event.lanes >> lane) & 1) != 0; };
  const size_t first = m_latestJoined < m_untold.size() && hasLane(m_untold[m_latestJoined]) ? m_latestJoined : 0;
  auto event = std::find_if(m_untold.begin() + first, m_untold.end(), [&](const AccessEvent& it) {
    return !hasLane(it) && it.access.pc == access.pc && it.access.bytes == access.bytes && it.writes == writes &&
           it.region == region && it.arrayBytes == arrayBytes;
  });
  if (event == m_untold.end()) event = m_untold.insert(event, {access, writes, region, arrayBytes});
  m_latestJoined = event - m_untold.begin();
  event->lanes |= 1U << lane;
  return *event;
}

}  // namespace launchlab::sim
