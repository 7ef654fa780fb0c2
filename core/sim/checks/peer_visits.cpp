#include "core/sim/checks/peer_visits.h"

#include <fmt/core.h>

#include "core/sim/checks/races.h"

namespace launchlab::sim {
namespace {

void reportAbsentHost(const PeerVisit& visit, const Block& host, Problem problem, const char* trouble) {
  const Warp& warp = *visit.warp;
  const uint32_t site = visit.access.site;
  warp.machine->reporter.report(problem, warp, visit.lane, site, site, [&](Finding& finding) {
    finding.buffer = visit.array->name;
    finding.index = visit.offset / visit.access.elementBytes;
    finding.otherBlock = coordinatesOf(host.number, warp.machine->config.grid);
    finding.message = fmt::format("{} of the cluster's block of rank {} is used by {}, and {}.",
                                  elementName(visit.array->name, visit.offset, visit.access.elementBytes), host.rank,
                                  threadName(warp, warp.block->number, warp.threadOf(visit.lane)), trouble);
  });
}

bool knowsItHasBegun(const Warp& warp, unsigned lane, const Block& host) {
  const Knowledge* known = knowledgeOf(warp, lane);
  return clusterWaitsOf(warp, lane) != 0 || warp.clock.acquired.inGrid > host.clock.start ||
         (known != nullptr && known->covers(host.rank, 0, 0));
}

/// A block that polls a word stays until the write that it polls for has come.
bool isPolledFor(const PeerVisit& visit, Block& host) {
  bool isPolled = false;
  if (visit.access.strength == Strength::Plain) return false;
  forEachConflict(host.warps[0], *visit.array, {visit.offset, visit.offset + visit.access.bytes}, true, visit.time,
                  [&](uint64_t /*offset*/, const PastAccess& past, bool wrote) {
                    isPolled = isPolled || (!wrote && past.strength() != Strength::Plain && isOfBlock(past, host));
                  });
  return isPolled;
}

}  // namespace

void notePeerVisit(Warp& warp, unsigned lane, uint64_t address, const Access& access, Region& array, uint64_t offset) {
  Block& host = *blockAt(*warp.block, address);
  if (&host == warp.block || !warp.machine->checks) return;
  const bool onlyArrives = warp.machine->code.instructions[access.pc].effect == Effect::Signals;
  PeerVisit& visit = memberOf(host).visits[{warp.block->rank, warp.index, onlyArrives}];
  visit = {&warp, lane, access, warp.machine->clock, clusterArrivalsOf(warp, lane), &array, offset};
  if (!knowsItHasBegun(warp, lane, host))
    reportAbsentHost(visit, host, Problem::PeerNotBegun,
                     "that block may not have started yet. Put cluster.sync() before the first such access");
}

void checkPeerVisits(const Member& host) {
  if (host.visits.empty()) return;
  Known known;
  Time acquired = 0;
  for (const Warp& warp : host.block->warps) {
    known = united(known, learntBy(warp, allLanes));
    acquired = std::max(acquired, warp.clock.acquired.inGrid);
  }
  for (const auto& [key, visit] : host.visits) {
    const auto [rank, warp, onlyArrives] = key;
    if (visit.clusterArrivals < host.clusterWaits || visit.time < acquired ||
        (known != nullptr && known->covers(rank, visit.warp->threadOf(visit.lane), visit.time)) ||
        isPolledFor(visit, *host.block))
      continue;
    reportAbsentHost(visit, *host.block, onlyArrives ? Problem::LateArrival : Problem::PeerEnded,
                     "that block may have ended by then. Put cluster.sync() at the end of the kernel");
  }
}

}  // namespace launchlab::sim
