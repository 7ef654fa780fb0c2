#include "core/sim/checks/flight_report.h"

#include <fmt/core.h>

#include "core/sim/checks/race_report.h"
#include "core/sim/cluster.h"

namespace launchlab::sim {
namespace {

/// Above those of races between ordinary accesses, since no barrier ends a flight.
enum FlightRank : uint8_t { BeforeItsStart = 8, AfterItsWait, BeforeItsWait };

const char* nameOf(FlightKind kind) { return kind == FlightKind::Wgmma ? "wgmma" : "asynchronous copy"; }

std::string doerOf(const Warp& warp, const Party& party) {
  const std::string thread = threadName(warp, party.block, party.thread);
  if (party.kind == FlightKind::None) return fmt::format("{} on {}", thread, lineOf(warp, party.site));
  return fmt::format("the {} that {} starts on {}", nameOf(party.kind), thread, lineOf(warp, party.site));
}

std::string barrierRemedyFor(const Flight& flight, const Warp& warp) {
  const Mbarrier* barrier = mbarrierOn(*warp.block->cluster, flight.channel);
  if (barrier == nullptr) return "Wait for the phase of the mbarrier that the copy was handed to first";
  if (barrier->phase == flight.step && barrier->pending == barrier->expected && barrier->bytesExpected == 0)
    return fmt::format(
        "It counts towards a phase of {} that expects no bytes yet: expect the bytes of all the copies in one phase, "
        "and wait for that phase first",
        barrier->name());
  return fmt::format("Wait on {} first, for the phase with parity {}", barrier->name(), barrier->parityOf(flight.step));
}

std::string missingWait(const Flight& flight, const Warp& warp) {
  if (flight.landed != inFlight)
    return "Only its own thread has waited for it: put __syncthreads() between that wait and this access";
  switch (flight.kind) {
    case FlightKind::Wgmma:
      return "A wgmma lasts until a wgmma.wait_group that covers its group: wait first, and only then free the tile "
             "with a barrier";
    case FlightKind::BulkGroup:
      return fmt::format(
          "Its thread must commit it and wait with cp.async.bulk.wait_group{} first, and other threads need a barrier "
          "after that. Or, if the copy is meant to come last, put a barrier before it",
          flight.use == FlightUse::Reads ? ".read" : ", without .read,");
    default: break;
  }
  if (flight.channel != 0) return barrierRemedyFor(flight, warp);
  return "It lasts until its thread waits for it. Wait for its group first, and then put __syncthreads() before other "
         "threads use it";
}

const char* waitThatEnds(FlightKind kind) {
  switch (kind) {
    case FlightKind::Copy: return "the wait for the copy and a __syncthreads()";
    case FlightKind::BulkGroup: return "cp.async.bulk.wait_group and a barrier";
    case FlightKind::Wgmma: return "wgmma.wait_group and a barrier";
    default: return "a wait on the copy's mbarrier";
  }
}

const char* verbOf(const Party& party) { return party.writes ? "written" : "read"; }

/// `say` is given the element's name and the flight as a party.
template <class Say>
void reportFlightRace(const FlightRace& race, const Warp& warp, Problem problem, int rank, const Say& say) {
  const Machine& machine = *warp.machine;
  const Party other = partyOf(warp, race.flight);
  const auto describe = [&](Finding& finding) {
    const uint64_t width = elementBytesOf(&race.region, {.elementBytes = std::max(race.party.elementBytes, 1U)});
    finding.buffer = race.region.name;
    finding.index = race.offset / width;
    finding.limit = race.region.bytes / width;
    finding.block = coordinatesOf(race.party.block, machine.config.grid);
    finding.thread = coordinatesOf(race.party.thread, machine.config.block);
    finding.otherBlock = coordinatesOf(other.block, machine.config.grid);
    finding.otherThread = coordinatesOf(other.thread, machine.config.block);
    finding.message = say(elementName(race.region.name, race.offset, width), other);
  };
  machine.reporter.report(problem, warp, race.party.thread % laneCount, race.party.site, other.site, describe, rank);
}

bool isHarmless(const FlightRace& race) {
  return race.isSameValue && race.party.writes && race.flight.use == FlightUse::Writes;
}

Problem problemOf(const FlightRace& race) {
  if (!race.region.isShared) return Problem::GlobalRace;
  return isHarmless(race) ? Problem::SameValueSharedRace : Problem::SharedRace;
}

constexpr const char* sameValueRemark = "Both store the same value, so this may be harmless";

}  // namespace

Party partyOf(const Warp& warp, const PastAccess& past, bool wrote) {
  const Machine& machine = *warp.machine;
  return {isOfBlock(past, *warp.block) ? warp.block->number : blockOf(past, machine), past.threadInBlock(),
          instructionOf(machine.code, past).site, wrote};
}

Party partyOf(const Warp& warp, const Flight& flight) {
  return {.block = warp.block->cluster->members[flight.rank()].block->number,
          .thread = flight.threadInBlock(),
          .site = instructionOf(warp, flight).site,
          .writes = flight.use != FlightUse::Reads,
          .kind = flight.kind};
}

const Instruction& instructionOf(const Warp& warp, const Flight& flight) {
  return instructionOf(warp.machine->code, PastAccess::of(0, 0, flight.pc, 0, Strength::Plain));
}

void reportDuringFlight(const FlightRace& race, const Warp& warp) {
  // Where a wait is missing, the read that lacks it says more than the next round's copy does.
  const bool isOwnEarlier =
      problemOf(race) == Problem::SharedRace && race.party.site == instructionOf(warp, race.flight).site;
  reportFlightRace(race, warp, isOwnEarlier ? Problem::CopyOverItself : problemOf(race),
                   race.flight.landed == inFlight ? BeforeItsWait : AfterItsWait,
                   [&](const std::string& element, const Party& other) {
                     return fmt::format("{} is {} by {}, while {} may still be {} it. {}.", element, verbOf(race.party),
                                        doerOf(warp, race.party), doerOf(warp, other),
                                        other.writes ? "writing" : "reading",
                                        isHarmless(race) ? sameValueRemark : missingWait(race.flight, warp));
                   });
}

void reportBeforeFlight(const FlightRace& race, const Warp& warp) {
  reportFlightRace(race, warp, problemOf(race), BeforeItsStart, [&](const std::string& element, const Party& other) {
    const std::string remedy =
        fmt::format("If {} is meant to come first, put a barrier between them; if last, it needs {} before it",
                    lineOf(warp, race.party.site), waitThatEnds(other.kind));
    return fmt::format("{} is {} by {}, and {} by {}, with nothing to order them. {}.", element, verbOf(race.party),
                       doerOf(warp, race.party), verbOf(other), doerOf(warp, other),
                       isHarmless(race) ? sameValueRemark : remedy);
  });
}

void reportUnfenced(const FlightRace& race, const Warp& warp) {
  reportFlightRace(race, warp, Problem::ProxyFence, 0, [&](const std::string& element, const Party& other) {
    return fmt::format(
        "{} is written by {}, and read by {}, which may not see ordinary stores yet. Put fence.proxy.async after the "
        "stores, before the barrier.",
        element, doerOf(warp, race.party), doerOf(warp, other));
  });
}

}  // namespace launchlab::sim
