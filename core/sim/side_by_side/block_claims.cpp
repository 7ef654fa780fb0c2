#include "core/sim/side_by_side/block_claims.h"

#include "core/sim/checks/undefined.h"
#include "core/sim/place.h"

namespace launchlab::sim {
namespace {

bool touchesPadding(const Region& region, uint64_t offset, std::span<const touch::Run> runs, uint32_t bytes) {
  return std::ranges::any_of(runs, [&](const touch::Run& run) {
    for (uint32_t i = 0; i < run.elements; ++i)
      if ((offset + run.offset + (i * bytes)) % region.pitch >= region.rowBytes) return true;
    return false;
  });
}

}  // namespace

template <Space Where>
void BlockClaims::claimer(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  BlockClaims& claims = *warp.machine->claims;
  claims.m_claimed = claims.claimWarp<Where>(registers, instruction, active, warp);
}

BlockClaims::BlockClaims(Ledger& ledger, const Code& code, const std::vector<bool>& unread)
    : m_claimers{vectorised<claimer<Space::Generic>>(), vectorised<claimer<Space::Shared>>()},
      m_habits(code.instructions.size()),
      m_ledger(ledger),
      m_unread(unread) {}

template <Space Where>
Claimed BlockClaims::claimWarp(Registers registers, const Instruction& instruction, Mask active, Warp& warp) {
  const bool writes = instruction.effect == Effect::Stores;
  m_windows[instruction.footprint].end = 0;
  const auto isUndefined = [&](Slot slot) { return (undefinedIn(warp, slot) & active) != 0; };
  if (instruction.flags != 0 || (!warp.undefinedLanes.empty() && std::ranges::any_of(instruction.in, isUndefined)))
    return {};
  const auto addressIn = [&](unsigned lane) {
    return genericAddress<Where>(registers, instruction.in[0], instruction.offset, lane);
  };
  const uint64_t first = addressIn(std::countr_zero(active));
  if (address::isLocal(first)) return {};

  std::unique_ptr<Habit>& habit = m_habits[instruction.pc];
  const uint32_t bytes = instruction.bytes;
  if (!habit || first - habit->view->address >= habit->view->bytes) {
    Region* region = regionNear(warp, first);
    if (region == nullptr) return {};
    RegionView& found = viewOf(warp, *region, writes, unitOfAccess(first - region->address, bytes));
    if (!habit) habit = std::make_unique<Habit>();
    habit->view = &found;
    habit->shape.forgetTraffic();
  }
  Shape& shape = habit->shape;
  RegionView& view = *habit->view;
  if (view.lesson.watch == Watch::Exactly ||
      !shape.take(registers.lanes<AddressWord<Where>>(instruction.in[0]), active, bytes))
    return {};
  const uint64_t offset = addressIn(shape.lowestLane()) - view.address;
  if (!isAllowed(view, shape, offset)) return {};

  const bool isFree = !writes && noteFreeRead(view, warp, offset, shape.span());
  if (!isFree && view.isShared) claimShared(view, warp, offset, shape.runs(), bytes, writes);
  if (!isFree && !view.isShared) claimGlobal(view, warp, {offset, offset + shape.span()}, shape.runs(), bytes, writes);
  if (!shape.knowsTraffic(offset)) shape.learnTraffic(*view.region, offset);
  return admit(*habit, instruction, warp, offset, isFree);
}

[[gnu::noinline]] RegionView& BlockClaims::viewOf(const Warp& warp, Region& region, bool writes, uint32_t unitBytes) {
  if (m_latestView != nullptr && m_latestView->region == &region) return *m_latestView;
  const auto [entry, isNew] = m_views.try_emplace(&region);
  RegionView& view = *(m_latestView = &entry->second);
  if (!isNew) return view;
  if (region.isIncomplete) throw NotIndependent{};
  view = {&region, region.address, std::min<uint64_t>(region.bytes, UINT32_MAX), &region.data[0]};
  view.isShared = region.isShared;
  if (region.isShared) {
    view.index = &region - warp.block->shared.data();
    view.lesson = m_ledger.lessonOf(view.index);
    view.isFreeToRead = view.lesson.watch == Watch::Writers;
  } else {
    view.claims = m_ledger.claimsOn(region, writes && !region.readOnly, unitBytes);
    view.isFreeToRead = view.claims == nullptr && region.pitch == 0;
  }
  return view;
}

void BlockClaims::claimGlobal(RegionView& view, const Warp& warp, ByteRange range, Runs runs, uint32_t bytes,
                              bool writes) {
  const Region& region = *view.region;
  const uint64_t offset = range.begin;
  if (region.pitch != 0 && touchesPadding(region, offset, runs, bytes)) throw NotIndependent{};
  view.use.note(Strength::Plain, writes, range);
  if (view.claims == nullptr && !writes) {
    const auto isDefined = [&](const touch::Run& run) {
      return region.isDefined(offset + run.offset, run.elements * bytes);
    };
    if (!std::ranges::all_of(runs, isDefined)) throw NotIndependent{};
    return;
  }
  requireClaims(view, unitOfAccess(offset, bytes));
  for (const touch::Run& run : runs) claimRun(view, touch::tagOf(warp, 0), offset, run, bytes, writes);
}

void BlockClaims::requireClaims(const RegionView& view, uint32_t unitBytes) {
  if (view.region->readOnly) throw NotIndependent{};
  if (view.claims == nullptr || unitBytes >> view.claims->unitShift() == 0)
    m_ledger.learnOfWrites(*view.region, unitBytes);
}

void BlockClaims::claimRun(RegionView& view, touch::Tag first, uint64_t offset, const touch::Run& run, uint32_t bytes,
                           bool writes) {
  RegionClaims& claims = *view.claims;
  const unsigned unitShift = claims.unitShift();
  const uint64_t start = (offset + run.offset) >> unitShift;
  const uint32_t units = (run.elements * bytes) >> unitShift;
  const unsigned unitsShift = run.elements == 1 ? 31 : std::countr_zero(bytes) - unitShift;
  first += run.firstLane;
  for (uint32_t done = 0, count = 0; done < units; done += count) {
    const uint64_t number = (start + done) >> RegionClaims::lineShift;
    const uint32_t within = (start + done) % laneCount;
    count = std::min(units - done, laneCount - within);
    const Mask wanted = unitsFrom(within, count);
    OwnLines::Line& line = m_lines.at(view.address + (number << (RegionClaims::lineShift + unitShift)));
    if (!touch::note(&line.tags[within], count, first, done, unitsShift, writes) ||
        (run.isBroadcast && !touch::note(&line.tags[within], count, first ^ 1, done, unitsShift, writes)))
      throw NotIndependent{};
    const Mask fresh = wanted & ~(writes ? line.written : line.touched);
    if (fresh == 0) continue;
    if (writes) {
      claims.claimToWrite(number, fresh, line.touched);
      line.written |= fresh;
    } else {
      claims.claimToRead(number, fresh);
      if (view.region->undefinedBytes != 0)
        forEachLane(fresh, [&](unsigned unit) {
          if (!view.region->isDefined(((number << RegionClaims::lineShift) + unit) << unitShift, 1U << unitShift))
            throw NotIndependent{};
        });
    }
    line.touched |= fresh;
  }
}

void BlockClaims::claimShared(RegionView& view, const Warp& warp, uint64_t offset, Runs runs, uint32_t bytes,
                              bool writes) {
  Region& array = *view.region;
  for (size_t i = 0; i < runs.size() && array.undefinedBytes != 0; ++i) {
    if (writes)
      array.mark(offset + runs[i].offset, runs[i].elements * bytes, defined);
    else if (!array.isDefined(offset + runs[i].offset, runs[i].elements * bytes))
      m_ledger.learnOfShared(view.index, {Watch::Exactly});
  }
  if (!warp.machine->checks) return;
  if (view.lesson.watch == Watch::Writers) {
    (writes ? view.writtenAfter : view.readAfter) = warp.block->clock.barrier;
    if (view.writtenAfter == view.readAfter) m_ledger.learnOfShared(view.index, {Watch::Everyone});
    if (!writes) return;
  }
  const uint32_t unitBytes = unitOfAccess(offset, bytes);
  if (view.tags.empty()) {
    view.lesson.unitBytes = std::min(view.lesson.unitBytes, unitBytes);
    view.tags.resize(array.bytes / view.lesson.unitBytes);
  }
  if (unitBytes < view.lesson.unitBytes) m_ledger.learnOfShared(view.index, {view.lesson.watch, unitBytes});
  const unsigned unitShift = std::countr_zero(view.lesson.unitBytes);
  const unsigned unitsShift = std::countr_zero(bytes) - unitShift;
  for (const touch::Run& run : runs) {
    touch::Tag* tags = &view.tags[(offset + run.offset) >> unitShift];
    const touch::Tag first = touch::tagOf(warp, run.firstLane);
    if (!touch::note(tags, run.elements << unitsShift, first, 0, unitsShift, writes) ||
        (run.isBroadcast && !touch::note(tags, 1U << unitsShift, first ^ 1, 0, unitsShift, writes)))
      m_ledger.learnOfShared(view.index, {Watch::Exactly});
  }
}

bool BlockClaims::claimLane(const Warp& warp, unsigned lane, Region& region, uint64_t offset, const Access& access,
                            bool writes) {
  if (region.isShared) {
    watchExactly(warp, region);
    return false;
  }
  if (access.strength != Strength::Plain) throw NotIndependent{};
  RegionView& view = viewOf(warp, region, writes, unitOfAccess(offset, access.bytes));
  const touch::Run run{0, static_cast<uint8_t>(lane)};
  if (writes || !noteFreeRead(view, warp, offset, access.bytes))
    claimGlobal(view, warp, {offset, offset + access.bytes}, {&run, 1}, access.bytes, writes);
  return true;
}

void BlockClaims::keepInFlight(const Warp& warp, Region& region, ByteRange range, bool writes) {
  const RegionView& view = viewOf(warp, region, writes, 1);
  if (view.claims == nullptr) return;
  // The block gives up its own claims, so whatever comes to these units later meets another's.
  const unsigned unitShift = view.claims->unitShift();
  const uint64_t end = range.end >> unitShift;
  for (uint64_t unit = range.begin >> unitShift, count = 0; unit < end; unit += count) {
    count = std::min(end - unit, laneCount - (unit % laneCount));
    const Mask units = unitsFrom(unit % laneCount, count);
    OwnLines::Line& line = m_lines.at(view.address + (roundDown(unit, uint64_t{laneCount}) << unitShift));
    if (!writes && (line.written & units) != 0) throw NotIndependent{};
    line.touched &= ~units;
    line.written &= ~units;
  }
}

void BlockClaims::watchExactly(const Warp& warp, Region& array) {
  if (const RegionView& view = viewOf(warp, array, false, 1); view.lesson.watch != Watch::Exactly)
    m_ledger.learnOfShared(view.index, {Watch::Exactly});
}

void BlockClaims::putOffAtomic(Warp& warp, const Instruction& instruction, uint64_t address, uint64_t operand) {
  const uint32_t bytes = instruction.bytes;
  Region* region = warp.machine->memory.near(address);
  if (!m_unread[instruction.pc] || instruction.scope == Scope::Block || region == nullptr || region->pitch != 0 ||
      address % bytes != 0 || !region->holds(address, bytes) || m_atomics.size() == Ledger::mostLateAtomics / 8)
    throw NotIndependent{};
  const uint64_t offset = address - region->address;
  RegionView& view = viewOf(warp, *region, true, unitOfAccess(offset, bytes));
  if (offset % bytes != 0 || offset >= view.bytes || !region->isDefined(offset, bytes)) throw NotIndependent{};
  requireClaims(view, bytes);
  view.use.note(Strength::Atomic, true, {offset, offset + bytes});
  warp.machine->progressed = true;
  m_atomics.push_back({view.claims, view.data + offset, operand, static_cast<uint32_t>(offset),
                       static_cast<uint32_t>(instruction.flags)});
}

void BlockClaims::keep() const {
  for (const auto& [key, view] : m_views) {
    if (view.isShared) continue;
    RegionUse& use = view.region->use;
    use = {use.read.with(view.use.read), use.written.with(view.use.written), use.strong.with(view.use.strong)};
  }
}

}  // namespace launchlab::sim
