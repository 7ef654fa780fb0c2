#include "core/sim/checks/in_flight.h"

#include <fmt/core.h>

#include "core/sim/address.h"
#include "core/sim/checks/flight_report.h"
#include "core/sim/checks/races.h"
#include "core/sim/side_by_side/block_claims.h"

namespace launchlab::sim {
namespace {

constexpr uint32_t warpsInAGroup = 4;
constexpr uint32_t flightWordBytes = 4;

Warpgroup& warpgroupOf(Member& member, const Warp& warp) {
  Warpgroup& group = member.warpgroups[warp.index / warpsInAGroup];
  if (group.channel == 0) group.channel = newChannel(*warp.block->cluster);
  return group;
}

Access accessOver(const Instruction& instruction, const ByteRange& range, FlightUse use) {
  return {instruction.site, instruction.pc, static_cast<uint32_t>(range.bytes()), flightWordBytes,
          use == FlightUse::Reduces ? Strength::Atomic : Strength::Plain};
}

/// Global memory has no table of flights. An access is remembered as an ordinary one at its start and at its end, and
/// whatever else has been remembered in between came too early.
void checkMeanwhile(const PendingAccess& pending) {
  Warp& warp = *pending.warp;
  const FlightUse use = pending.flight.use;
  forEachConflict(
      warp, *pending.region, pending.bytes, use != FlightUse::Reads, pending.issued,
      [&](uint64_t offset, const PastAccess& past, bool wrote) {
        if (past.pc() == pending.flight.pc || (use == FlightUse::Reduces && past.strength() == Strength::Atomic))
          return;
        reportDuringFlight({*pending.region, offset, partyOf(warp, past, wrote), pending.flight}, warp);
      });
}

void land(const PendingAccess& pending) {
  Warp& warp = *pending.warp;
  Region& region = *pending.region;
  if (region.isShared) {
    Flight landed = pending.flight;
    landed.landed = warp.machine->clock;
    return flightsOf(region).update(pending.bytes, pending.flight, landed);
  }
  checkMeanwhile(pending);
  const Access access = accessOver(instructionOf(warp, pending.flight), pending.bytes, pending.flight.use);
  const uint64_t offset = pending.bytes.begin;
  if (pending.flight.use != FlightUse::Reads)
    checkWrite(warp, region, access, offset, pending.lane(), &region.data[offset]);
  else if (!region.use.output().isEmpty())
    checkRead(warp, region, access, offset, pending.lane());
}

void landGroups(std::vector<PendingAccess>& accesses, const GroupCounts& committed, Mask lanes, uint64_t groupsLeft) {
  std::erase_if(accesses, [&](const PendingAccess& pending) {
    const unsigned lane = pending.lane();
    if (((lanes >> lane) & 1) == 0 || committed[lane] - pending.flight.step <= groupsLeft) return false;
    land(pending);
    return true;
  });
}

void reportAbandoned(const PendingAccess& read) {
  const Warp& warp = *read.warp;
  const uint32_t site = instructionOf(warp, read.flight).site;
  warp.machine->reporter.report(Problem::LateArrival, warp, read.lane(), site, site, [&](Finding& finding) {
    finding.buffer = read.region->name;
    finding.message = fmt::format(
        "The block may end while the copy that {} starts here is still reading '{}'. Commit it, and wait with "
        "cp.async.bulk.wait_group.read before the kernel ends.",
        threadName(warp, warp.block->number, warp.threadOf(read.lane())), finding.buffer);
  });
}

void commitWgmmas(Warp& warp, Member& member) {
  Warpgroup& group = warpgroupOf(member, warp);
  WarpQueues& queues = member.warps[warp.index];
  ++queues.wgmmaGroups;
  if (queues.wgmmaGroups == queues.wgmmaGroupsWithWork && warp.machine->checks) {
    // A wgmma may take its operands from registers, so what the warps read for it is over once it is.
    std::shared_ptr<Knowledge>& history = group.histories[queues.wgmmaGroups];
    if (history == nullptr) history = std::make_shared<Knowledge>();
    addHistory(*history, warp, warp.alive);
    history->raiseSteps(group.channel, queues.wgmmaGroups);
  }
  signal(warp);
}

void waitForWgmmas(Warp& warp, Mask lanes, Member& member, uint64_t groupsLeft) {
  Warpgroup& group = warpgroupOf(member, warp);
  WarpQueues& own = member.warps[warp.index];
  const auto wanted = static_cast<uint32_t>(
      std::min<uint64_t>(own.wgmmaGroups - std::min<uint64_t>(groupsLeft, own.wgmmaGroups), own.wgmmaGroupsWithWork));
  uint32_t oldest = wanted;
  const uint32_t first = warp.index - (warp.index % warpsInAGroup);
  for (uint32_t index = first; index < std::min<size_t>(first + warpsInAGroup, member.warps.size()); ++index) {
    if (warp.block->warps[index].alive == 0) continue;
    if (member.warps[index].wgmmaGroups < wanted) {
      warp.blocked = lanes;
      return;
    }
    oldest = std::min(oldest, member.warps[index].wgmmaGroupsOver);
  }
  own.wgmmaGroupsOver = wanted;
  if (const auto after = group.histories.upper_bound(wanted); after != group.histories.begin())
    learn(warp, lanes, std::prev(after)->second);
  group.histories.erase(group.histories.begin(), group.histories.lower_bound(oldest));
}

/// A thread's own wait also ends the copies that it has handed to an mbarrier.
void learnOfAttachedCopies(Warp& warp, Mask lanes, const WarpQueues& queues) {
  auto known = std::make_shared<Knowledge>();
  known->raiseSteps(queues.attachChannel, queues.attachments);
  learn(warp, lanes, known);
}

}  // namespace

AsyncOperation::AsyncOperation(Warp& warp, unsigned lane, const Instruction& instruction, Queue queue)
    : m_warp(warp), m_lane(lane), m_instruction(instruction), m_member(memberOf(*warp.block)) {
  WarpQueues& queues = m_member.warps[warp.index];
  if (queue == Queue::Wgmma) {
    begin(FlightKind::Wgmma);
    m_flight.channel = warpgroupOf(m_member, warp).channel;
    m_flight.step = queues.wgmmaGroups;
    queues.wgmmaGroupsWithWork = queues.wgmmaGroups + 1;
  } else {
    begin(queue == Queue::Copies ? FlightKind::Copy : FlightKind::BulkGroup);
    m_flight.step = (queue == Queue::Copies ? queues.copyGroups : queues.bulkGroups)[lane];
  }
}

AsyncOperation::AsyncOperation(Warp& warp, unsigned lane, const Instruction& instruction, uint64_t barrier)
    : m_warp(warp),
      m_lane(lane),
      m_instruction(instruction),
      m_member(memberOf(*warp.block)),
      m_barrier(findMbarrier(warp, 1U << lane, instruction, barrier)) {
  if (m_barrier == nullptr) return;
  begin(FlightKind::Transaction);
  m_flight.channel = m_barrier->channel;
  m_flight.step = m_barrier->phase;
}

void AsyncOperation::begin(FlightKind kind) {
  if (!m_warp.machine->checks) return;
  m_flight.kind = kind;
  m_flight.landed = inFlight;
  m_flight.pc = std::min(m_instruction.pc, PastAccess::lastPc);
  m_flight.thread = (m_warp.block->rank << PastAccess::threadBits) | m_warp.threadOf(m_lane);
}

void AsyncOperation::reads(Region& region, const ByteRange& range, bool lasts) {
  if (m_flight.kind == FlightKind::None || range.isEmpty() || region.readOnly) return;
  if (region.isShared) return inShared(region, range, FlightUse::Reads, false);
  if (!region.onlyRead || m_warp.machine->claims != nullptr || !region.use.output().isEmpty())
    inGlobal(region, range, FlightUse::Reads, nullptr, lasts);
}

void AsyncOperation::writes(Region& region, uint64_t offset, std::span<const char> bytes) {
  if (m_flight.kind == FlightKind::None || bytes.empty()) return;
  const ByteRange range{offset, offset + bytes.size()};
  if (!region.isShared) return inGlobal(region, range, FlightUse::Writes, bytes.data());
  inShared(region, range, FlightUse::Writes, std::memcmp(&region.data[offset], bytes.data(), bytes.size()) == 0);
}

void AsyncOperation::reduces(Region& region, const ByteRange& range) {
  if (m_flight.kind == FlightKind::None || range.isEmpty()) return;
  if (region.isShared) return inShared(region, range, FlightUse::Reduces, false);
  inGlobal(region, range, FlightUse::Reduces, &region.data[range.begin]);
}

void AsyncOperation::requireInBarriersBlock(uint64_t destination) const {
  const Block* block = address::isShared(destination) ? blockAt(*m_warp.block, destination) : nullptr;
  if (m_barrier != nullptr && block != nullptr && block != m_barrier->home)
    reportMisuse(m_warp, m_lane, m_instruction, "signals an mbarrier that is not in its destination's block");
}

void AsyncOperation::completeTransaction(uint64_t bytes) {
  if (m_barrier == nullptr) return;
  addHistory(m_barrier->gathered, m_warp, 1U << m_lane);
  m_barrier->completeBytes(m_warp, bytes);
}

void AsyncOperation::inShared(Region& region, const ByteRange& range, FlightUse use, bool isSameValue) {
  if (region.isReserved) return;
  if (BlockClaims* claims = m_warp.machine->claims) claims->watchExactly(m_warp, region);
  m_flight.use = use;
  FlightTable& table = flightsOf(region);
  const bool writes = use != FlightUse::Reads;
  table.forEachConflict(range, writes, [&](uint64_t offset, const Flight& other) {
    if (other == m_over || (use == FlightUse::Reduces && other.use == use)) return;
    if (isOver(other, m_warp, m_lane))
      m_over = other;
    else
      reportDuringFlight({region, offset, partyOf(m_warp, m_flight), other, isSameValue}, m_warp);
  });
  const BlockClock& clock = m_warp.block->clock;
  const Time fenced = writes ? inFlight : std::max(m_member.proxyFence, clock.start);
  forEachConflict(m_warp, region, range, writes, std::min(clock.horizon, fenced),
                  [&](uint64_t offset, const PastAccess& past, bool wrote) {
                    if (use == FlightUse::Reduces && past.strength() == Strength::Atomic) return;
                    if (past.time() >= clock.horizon && !isOrderedBefore(past, m_warp, m_lane))
                      reportBeforeFlight({region, offset, partyOf(m_warp, past, wrote), m_flight, isSameValue}, m_warp);
                    else if (past.time() >= fenced && isOfBlock(past, *m_warp.block) && !table.isWritten(offset))
                      reportUnfenced({region, offset, partyOf(m_warp, past, wrote), m_flight}, m_warp);
                  });
  table.add(range, m_flight, m_warp);
  if (m_flight.channel == 0) keepPending(region, range, use);
}

void AsyncOperation::inGlobal(Region& region, const ByteRange& range, FlightUse use, const char* value, bool lasts) {
  if (BlockClaims* claims = m_warp.machine->claims) {
    if (use == FlightUse::Reduces) throw NotIndependent{};
    return claims->keepInFlight(m_warp, region, range, use == FlightUse::Writes);
  }
  if (m_issued == 0) m_issued = tick(*m_warp.machine);
  m_flight.use = use;
  const Access access = accessOver(m_instruction, range, use);
  if (use == FlightUse::Reads)
    checkRead(m_warp, region, access, range.begin, m_lane);
  else
    checkWrite(m_warp, region, access, range.begin, m_lane, value);
  if (lasts && (m_barrier == nullptr || m_barrier->home == m_warp.block)) keepPending(region, range, use);
}

void AsyncOperation::keepPending(Region& region, const ByteRange& range, FlightUse use) {
  WarpQueues& queues = m_member.warps[m_warp.index];
  std::vector<PendingAccess>* list = use == FlightUse::Reads ? &queues.bulkReads : &queues.bulkWrites;
  if (m_flight.kind == FlightKind::Copy) list = &queues.copies;
  if (m_barrier != nullptr) list = &m_barrier->sources;
  PendingAccess* last = list->empty() ? nullptr : &list->back();
  if (last != nullptr && last->region == &region && last->bytes.end == range.begin && last->flight == m_flight &&
      last->issued == m_issued)
    last->bytes.end = range.end;
  else
    list->push_back({&m_warp, &region, range, m_flight, m_issued});
}

void commitGroup(Warp& warp, Mask lanes, Queue queue) {
  Member& member = memberOf(*warp.block);
  if (queue == Queue::Wgmma) return commitWgmmas(warp, member);
  WarpQueues& queues = member.warps[warp.index];
  GroupCounts& committed = queue == Queue::Copies ? queues.copyGroups : queues.bulkGroups;
  forEachLane(lanes, [&](unsigned lane) { ++committed[lane]; });
}

void waitForGroups(Warp& warp, Mask lanes, Queue queue, uint64_t groupsLeft, Awaited awaited) {
  Member& member = memberOf(*warp.block);
  if (queue == Queue::Wgmma) return waitForWgmmas(warp, lanes, member, groupsLeft);
  WarpQueues& queues = member.warps[warp.index];
  if (queue == Queue::Copies) {
    if (queues.attachments != 0) learnOfAttachedCopies(warp, lanes, queues);
    return landGroups(queues.copies, queues.copyGroups, lanes, groupsLeft);
  }
  landGroups(queues.bulkReads, queues.bulkGroups, lanes, groupsLeft);
  if (awaited == Awaited::Everything) landGroups(queues.bulkWrites, queues.bulkGroups, lanes, groupsLeft);
}

void attachCopies(Warp& warp, Mask lanes, Mbarrier& barrier) {
  if (!warp.machine->checks) return;
  WarpQueues& queues = memberOf(*warp.block).warps[warp.index];
  if (queues.attachChannel == 0) queues.attachChannel = newChannel(*warp.block->cluster);
  std::erase_if(queues.copies, [&](const PendingAccess& pending) {
    if (((lanes >> pending.lane()) & 1) == 0) return false;
    Flight attached = pending.flight;
    attached.channel = queues.attachChannel;
    attached.step = queues.attachments;
    if (pending.region->isShared)
      flightsOf(*pending.region).update(pending.bytes, pending.flight, attached);
    else
      checkMeanwhile(pending);
    return true;
  });
  barrier.gathered.raiseSteps(queues.attachChannel, ++queues.attachments);
  addHistory(barrier.gathered, warp, lanes);
}

void landSources(Mbarrier& barrier) {
  std::erase_if(barrier.sources, [&](const PendingAccess& pending) {
    if (pending.flight.step == barrier.phase) return false;
    checkMeanwhile(pending);
    return true;
  });
}

void landStores(Member& member) {
  for (WarpQueues& queues : member.warps) {
    if (!queues.bulkReads.empty()) reportAbandoned(queues.bulkReads.front());
    for (const PendingAccess& pending : std::exchange(queues.bulkWrites, {})) land(pending);
  }
}

}  // namespace launchlab::sim
