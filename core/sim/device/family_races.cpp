#include "core/sim/device/family_races.h"

#include <fmt/core.h>

#include "core/sim/checks/races.h"

namespace launchlab::sim {
namespace {

bool precedes(const PastAccess& past, const LaunchPoint& point) {
  if (past.turn() != (point.block & PastAccess::lastTurn)) return false;
  const uint32_t thread = past.threadInBlock();
  Time known = thread == point.thread ? point.own : point.barrier;
  if (!point.warps.empty()) known = std::max(known, point.warps[thread / laneCount]);
  if (!point.lanes.empty() && thread / laneCount == point.thread / laneCount)
    known = std::max(known, point.lanes[thread % laneCount]);
  return past.time() < known;
}

std::string lineName(const Code& code, uint32_t site) {
  return site != 0 ? fmt::format("line {}", code.sites[site].line) : "a line of a library";
}

}  // namespace

void FamilyRaces::beginGrid(uint32_t number, Time start) {
  m_starts.emplace_back(start, number);
  if (!m_polled.empty()) m_polled = {};
}

bool FamilyRaces::follows(const Warp& /*warp*/, const Region& region, const Access& access) {
  return access.strength != Strength::Plain || !(region.isShared || region.readOnly);
}

void FamilyRaces::accessed(const Warp& warp, const AccessEvent& event) {
  const Access& access = event.access;
  const Region* region = event.region;
  if (region == nullptr) return;
  // A load that may be discarded does not count.
  if (!region->isShared && !region->readOnly && warp.machine->code.instructions[access.pc].postponedAs == 0) {
    forEachLane(event.lanes, [&](unsigned lane) {
      const auto offset = static_cast<uint64_t>(event.offsets[lane]);
      if (region->holds(region->address + offset, access.bytes))
        note({*warp.machine, *region, {offset, offset + access.bytes}, access, event.writes, &warp, nullptr, lane});
    });
  }
  if (access.strength != Strength::Plain && !region->isReserved) m_polled.insert(warp.block->number);
}

void FamilyRaces::noteTransfer(const Transfer& transfer, Machine& machine, const Region& region, ByteRange bytes,
                               bool writes) {
  if (!region.readOnly)
    note({machine, region, bytes, {.site = transfer.site, .elementBytes = 1}, writes, nullptr, &transfer});
}

void FamilyRaces::note(const Touch& touch) {
  const Warp* warp = touch.warp;
  const Strength strength = touch.access.strength;
  const uint32_t thread = warp != nullptr ? (static_cast<uint32_t>(warp->block->number) << PastAccess::threadBits) |
                                                warp->threadOf(touch.lane)
                                          : 0;
  bool isChecked = warp == nullptr || !hasPolled(*warp->block);
  History& history = m_regions.try_emplace(touch.region.number, touch.region.bytes).first->second;
  for (uint64_t first = touch.bytes.begin, end = 0; first < touch.bytes.end; first = end) {
    end = std::min(touch.bytes.end, (first | 3) + 1);
    const unsigned mask = ((1U << (end - first)) - 1) << (first % 4);
    const PastAccess now = PastAccess::of(thread, touch.machine.clock, touch.access.site, mask, strength);
    const auto meets = [&](const PastAccess& past) {
      return isChecked && (past.bytes() & mask) != 0 && std::min(past.strength(), strength) == Strength::Plain;
    };
    const PastAccess write = history.writes[first / 4];
    const PastAccess read = history.reads[first / 4];
    char* value = &history.written[first];
    const bool isSame = touch.writes && std::max(write.strength(), strength) == Strength::Plain &&
                        std::memcmp(value, &touch.region.data[first], end - first) == 0;
    const bool races = (touch.writes && meets(read) && check(touch, first, read, false, false)) ||
                       (meets(write) && check(touch, first, write, true, isSame));
    isChecked = isChecked && !races;
    if (touch.writes) {
      history.writes.set(first / 4, now);
      std::memcpy(value, &touch.region.data[first], end - first);
    } else if (relationTo(read) == Relation::Ordered) {
      history.reads.set(first / 4, now);
    }
  }
}

const Grid& FamilyRaces::gridOf(const PastAccess& past) const {
  return m_grids[std::prev(std::ranges::upper_bound(m_starts, past.time(), {}, &std::pair<Time, uint32_t>::first))
                     ->second];
}

FamilyRaces::Relation FamilyRaces::relationTo(const PastAccess& past) const {
  const auto& [start, running] = m_starts.back();
  if (past.time() == 0 || past.time() >= start || past.time() < m_grids[running].point.trusted)
    return Relation::Ordered;
  const Grid* theirs = &gridOf(past);
  if (theirs->isOpen) {
    const Grid& child = m_grids[theirs->openChild];
    if (child.isTail || precedes(past, child.point)) return Relation::Ordered;
    const bool isLaunchers =
        past.turn() == (child.point.block & PastAccess::lastTurn) && past.threadInBlock() == child.point.thread;
    return isLaunchers ? Relation::AfterTheLaunch : Relation::BeforeTheLaunch;
  }
  while (!m_grids[theirs->parent].isOpen) theirs = &m_grids[theirs->parent];
  return m_grids[m_grids[theirs->parent].openChild].follows(*theirs) ? Relation::Ordered : Relation::InAnotherStream;
}

std::string FamilyRaces::partyName(const PastAccess& past) const {
  const Grid& grid = gridOf(past);
  if (grid.code == nullptr) return "the copy or fill";
  return fmt::format("{} of {} {}", threadName(grid.config, past.turn(), past.threadInBlock()),
                     grid.isOpen ? "its parent" : "another child,", kernelName(*grid.code));
}

bool FamilyRaces::check(const Touch& touch, uint64_t offset, const PastAccess& past, bool pastWrote, bool isSameValue) {
  const Relation relation = relationTo(past);
  if (relation == Relation::Ordered) return false;
  const Code& code = touch.machine.code;
  const Warp* warp = touch.warp;
  const uint32_t site = touch.access.site;
  const uint32_t otherSite = past.pc() < code.sites.size() ? past.pc() : 0;
  const Problem problem = isSameValue ? Problem::SameValueGlobalRace : Problem::GlobalRace;
  Finding finding = warp != nullptr ? touch.machine.reporter.locate(problem, *warp, touch.lane, site, otherSite)
                                    : touch.transfer->origin;
  finding.kind = FindingKind::GlobalRace;
  finding.severity = isSameValue ? Severity::Warning : Severity::Error;
  if (otherSite != site && otherSite != 0) finding.otherLine = code.sites[otherSite].line;

  const char* remedy =
      "Children in different streams run at the same time: launch them into one stream, or the later into "
      "cudaStreamTailLaunch";
  if (relation == Relation::BeforeTheLaunch)
    remedy =
        "A child comes only after what its launching thread has waited for: put __syncthreads() before the launch. "
        "For what must come after the child, launch a kernel into cudaStreamTailLaunch";
  if (relation == Relation::AfterTheLaunch)
    remedy =
        "A parent cannot wait for its child: move that access before the launch, or to a kernel launched into "
        "cudaStreamTailLaunch";
  const uint64_t width = elementBytesOf(&touch.region, touch.access);
  finding.buffer = touch.region.name;
  finding.index = static_cast<int64_t>(touch.region.offsetInArray(offset) / width);
  finding.message = fmt::format(
      "{}[{}] is {} by {} on {}, and {} by {} on {}, with nothing to order them. {}.", finding.buffer, *finding.index,
      touch.writes ? "written" : "read",
      warp != nullptr ? threadName(*warp, warp->block->number, warp->threadOf(touch.lane)) : "the copy or fill",
      lineName(code, site), pastWrote ? "written" : "read", partyName(past), lineName(code, otherSite),
      isSameValue ? "Both store the same value, so this may be harmless" : remedy);
  touch.machine.reporter.add(problem, site, otherSite, std::move(finding));
  return true;
}

}  // namespace launchlab::sim
