// Work may have to run although the host has not waited, since the host may be polling for it.

#include <algorithm>
#include <ranges>
#include <thread>

#include "core/base/own_threads.h"
#include "core/program/runtime/context.h"
#include "core/program/runtime/streams/scheduler.h"

namespace launchlab::runtime {
namespace {

constexpr std::chrono::milliseconds helperTick{5};
/// Then the host may be polling memory that no guard covers.
constexpr std::chrono::milliseconds longestNeglect{1000};
/// The guards are down while work runs, so where they cover everything this is only a last resort.
constexpr std::chrono::milliseconds longestGuardedNeglect{10'000};
/// Following accesses is slow, and a host that does not wait mostly meets the latest work.
constexpr size_t mostWorkFollowed = 16;
constexpr uint64_t largestPoll = 256;
constexpr uint32_t pollsBeforeServing = 64;

/// What the latest kernel has done to pinned and managed memory.
std::vector<Use> usesOfHostsMemory(sim::GlobalMemory& memory) {
  std::vector<Use> uses;
  for (const sim::Region& region : memory.regions()) {
    if (!region.data.isBorrowed()) continue;
    for (const auto& [range, writes] : {std::pair{region.use.read, false}, {region.use.output(), true}})
      if (!range.isEmpty()) uses.push_back({region.address + range.begin, range.bytes(), !writes, writes});
  }
  return uses;
}

bool reachesAnUnguardedPage(const Use& use, const Allocation& allocation) {
  return allocation.kind == MemoryKind::Registered &&
         (use.address < roundUp(allocation.address, hostPageBytes()) ||
          use.end() > roundDown(allocation.address + allocation.bytes, hostPageBytes()));
}

}  // namespace

bool Scheduler::narrowUses(Queued& queued) {
  const std::vector<Use> guarded = queued.work.uses;
  if (queued.work.kind == Work::Kind::Kernel) queued.work.uses = usesOfHostsMemory(m_context.gpu.memory());
  if (queued.footprint && !queued.footprint->volatiles.isEmpty()) return true;
  return std::ranges::any_of(queued.work.uses, [&](const Use& use) {
    const Allocation* allocation = m_context.memory.find(use.address);
    if (!use.writes || allocation == nullptr || !allocation->isHostVisible()) return false;
    return reachesAnUnguardedPage(use, *allocation) || !m_context.settings.checks ||
           std::ranges::none_of(guarded, [&](const Use& it) { return it.writes && it.meets(use.address, use.end()); });
  });
}

void Scheduler::runAhead(const Mark& mark) {
  const auto meetsHost = [&](const Use& use) {
    const Allocation* allocation = m_context.memory.find(use.address);
    return allocation != nullptr && allocation->isHostVisible();
  };
  std::vector<std::pair<Mark, bool>> latestFirst;
  for (size_t followed = 0; const auto& [sequence, queued] : std::views::reverse(m_pending))
    if (queued->state == Queued::State::Waiting && (!mark || mark->follows(*queued)))
      latestFirst.emplace_back(queued, m_context.settings.checks && std::ranges::any_of(queued->work.uses, meetsHost) &&
                                           followed++ < mostWorkFollowed);
  for (const auto& [queued, isFollowed] : std::views::reverse(latestFirst)) {
    if (queued->work.kind == Work::Kind::HostFunction || !canBegin(*queued)) continue;
    advance(*queued, isFollowed);
    if (queued->state == Queued::State::HasRun && narrowUses(*queued)) run(queued);
  }
  if (!latestFirst.empty()) protectPending();
}

void Scheduler::servePollByCopy(const Queued& copy) {
  const auto isSmallRead = [](const Use& use) { return use.reads && use.end() - use.address <= largestPoll; };
  if (copy.work.kind != Work::Kind::Copy || std::ranges::none_of(copy.work.uses, isSmallRead) ||
      !std::ranges::all_of(copy.after, &Queued::isDone))
    return;
  std::vector<Mark> due;
  for (const auto& [sequence, queued] : m_pending)
    if (queued->work.kind == Work::Kind::Kernel && ++queued->timesOvertaken % pollsBeforeServing == 0)
      due.push_back(queued);
  if (due.empty()) return;
  forgetRivals(m_pending, nullptr);
  for (const Mark& kernel : due) tryThrough(kernel);
}

void Scheduler::startHelper() {
  if (std::exchange(m_hasHelper, true)) return;
  const StartingOwnThreads starting;
  std::thread([this] {
    for (;;) {
      std::this_thread::sleep_for(helperTick);
      const Locked locked(m_context);
      help();
    }
  }).detach();
}

void Scheduler::help() {
  if (m_pending.empty() || isRunningHostFunction()) return;
  m_guard.close();
  if (const Clock::duration idle = Clock::now() - m_leftAt;
      idle >= longestNeglect && (idle >= longestGuardedNeglect || !m_guard.coversEverything())) {
    runAhead(nullptr);
    if (!m_stalled.empty() && runBesideStalls()) protectPending();
  }
  const uint64_t done = m_queued - m_pending.size();
  while (!isRunningHostFunction()) {
    const auto callback = std::ranges::find(m_pending, Work::Kind::HostFunction,
                                            [](const auto& entry) { return entry.second->work.kind; });
    if (callback == m_pending.end() || !tryThrough(Mark(callback->second))) break;
  }
  // Only time that the host spends on its own counts.
  if (m_queued - m_pending.size() != done) m_leftAt = Clock::now();
}

}  // namespace launchlab::runtime
