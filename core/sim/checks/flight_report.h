#pragma once

#include "core/sim/checks/flight_table.h"

namespace launchlab::sim {

/// The access that meets an asynchronous one.
struct Party {
  uint64_t block;
  uint32_t thread;
  uint32_t site;
  bool writes;
  uint32_t elementBytes = 4;
  /// Where it is asynchronous itself.
  FlightKind kind = FlightKind::None;
};

/// `warp` is any of the cluster's.
Party partyOf(const Warp& warp, const PastAccess& past, bool wrote);
Party partyOf(const Warp& warp, const Flight& flight);
const Instruction& instructionOf(const Warp& warp, const Flight& flight);

struct FlightRace {
  const Region& region;
  uint64_t offset;
  Party party;
  Flight flight;
  /// The later of the two stores what is there already.
  bool isSameValue = false;
};

/// The party came after the flight's start, and not after its end.
void reportDuringFlight(const FlightRace& race, const Warp& warp);
/// The party came first in this run, and nothing makes it do so.
void reportBeforeFlight(const FlightRace& race, const Warp& warp);
/// The party's ordinary write is read through the asynchronous proxy, with no fence for that.
void reportUnfenced(const FlightRace& race, const Warp& warp);

}  // namespace launchlab::sim
