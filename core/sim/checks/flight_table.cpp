#include "core/sim/checks/flight_table.h"

#include "core/sim/checks/flight_report.h"
#include "core/sim/checks/ordering.h"

namespace launchlab::sim {

bool isOver(const Flight& flight, const Warp& warp, unsigned lane) {
  if (flight.channel != 0) {
    const Knowledge* known = knowledgeOf(warp, lane);
    return known != nullptr && known->hasStep(flight.channel, flight.step);
  }
  if (flight.landed == inFlight) return false;
  const auto turn = static_cast<uint32_t>(warp.block->turn - warp.block->rank + flight.rank());
  const uint32_t thread = (turn << PastAccess::threadBits) | flight.threadInBlock();
  return isOrderedBefore(PastAccess::of(thread, flight.landed, 0, PastAccess::wholeWord, Strength::Plain), warp, lane);
}

void FlightTable::refine(unsigned shift) {
  for (std::vector<Flight>& list : m_lists) {
    std::vector<Flight> finer(list.size() << (m_shift - shift));
    for (size_t piece = 0; piece < finer.size(); ++piece) finer[piece] = list[piece >> (m_shift - shift)];
    list = std::move(finer);
  }
  m_shift = shift;
}

std::span<Flight> FlightTable::piecesOf(size_t list, const ByteRange& range) {
  std::vector<Flight>& flights = m_lists[list];
  if (flights.empty()) flights.resize((m_bytes >> m_shift) + 1);
  return {&flights[range.begin >> m_shift], &flights[(range.end - 1) >> m_shift] + 1};
}

void FlightTable::add(const ByteRange& range, const Flight& flight, const Warp& issuer) {
  if (const unsigned shift = std::countr_zero(range.begin | range.end); shift < m_shift) refine(shift);
  if (flight.use != FlightUse::Reads) {
    std::ranges::fill(piecesOf(0, range), flight);
    return;
  }
  // The first place is given up only to a read that cannot end before the one that is there.
  const auto outlasts = [&](const Flight& other) {
    const bool isSameQueue = other.kind == flight.kind && other.channel == flight.channel &&
                             (flight.channel != 0 || other.thread == flight.thread);
    return isSameQueue || other.kind == FlightKind::None || isOver(other, issuer, flight.thread % laneCount);
  };
  const std::span<Flight> first = piecesOf(1, range);
  const std::span<Flight> second = piecesOf(2, range);
  for (size_t i = 0; i < first.size(); ++i) (outlasts(first[i]) ? first[i] : second[i]) = flight;
}

void FlightTable::update(const ByteRange& range, const Flight& from, const Flight& to) {
  if (from.use != FlightUse::Reads) {
    std::ranges::replace(piecesOf(0, range), from, to);
    return;
  }
  for (const size_t list : {1, 2}) std::ranges::replace(piecesOf(list, range), from, to);
}

void FlightTable::forgetWrites(const ByteRange& range) {
  if (!m_lists[0].empty()) std::ranges::fill(piecesOf(0, range), Flight{});
}

FlightTable& flightsOf(Region& array) {
  if (array.shadow.flights == nullptr) array.shadow.flights = std::make_shared<FlightTable>(array.bytes);
  return *array.shadow.flights;
}

void checkFlights(const Warp& warp, Region& array, const Access& access, uint64_t offset, unsigned lane, bool writes) {
  FlightTable& table = *array.shadow.flights;
  const ByteRange range{offset, offset + access.bytes};
  table.forEachConflict(range, writes, [&](uint64_t at, const Flight& flight) {
    if (isOver(flight, warp, lane) || (flight.use == FlightUse::Reduces && access.strength == Strength::Atomic)) return;
    const Party party{warp.block->number, warp.threadOf(lane), access.site, writes, access.elementBytes};
    reportDuringFlight({array, at, party, flight}, warp);
  });
  if (writes) table.forgetWrites(range);
}

void checkFlights(const Warp& warp, Region& array, const Access& access, const Offsets& offsets, Mask lanes,
                  bool writes) {
  forEachLane(lanes, [&](unsigned lane) { checkFlights(warp, array, access, offsets[lane], lane, writes); });
}

}  // namespace launchlab::sim
