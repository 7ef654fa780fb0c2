#include "core/program/runtime/streams/early_touches.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/program/runtime/source/call_source.h"
#include "core/program/runtime/source/host_code.h"
#include "core/program/runtime/streams/scheduler.h"
#include "core/program/runtime/thread_state.h"

namespace launchlab::runtime {
namespace {

constexpr size_t mostWorkSuspected = 8;
constexpr size_t mostTouches = 4096;
constexpr uint64_t mostStepsAfterQueuing = 64;
constexpr uint64_t mostSteps = 16384;

bool isAtomicInstruction([[maybe_unused]] uintptr_t instruction) {
#ifdef __x86_64__
  constexpr unsigned char lock = 0xF0;
  constexpr unsigned char halfWidth = 0x66;
  const auto* code = std::bit_cast<const unsigned char*>(instruction);
  return code[0] == lock || (code[0] == halfWidth && code[1] == lock);
#else
  return false;
#endif
}

bool readsOnPurpose(TokenSpan statement) {
  return std::ranges::any_of(statement, [](const cuda::source::Token& token) {
    return isOneOf(token.text, {"volatile", "load", "atomic_ref"}) || token.text.starts_with("__atomic_") ||
           token.text.starts_with("__sync_");
  });
}

/// Of work that has run ahead, the first look already finds the flag set, so only the source can show a poll.
bool mayPoll(SourceText& text, const Site& site) {
  return std::ranges::any_of(text.statementAt(site), [&](const cuda::source::Token& token) {
    return isOneOf(token.text, {"while", "break"}) || text.declaresVolatile(site, token.text);
  });
}

bool isInTheWay(const Queued& queued, const EarlyTouch& touch) {
  return std::ranges::any_of(queued.work.uses, [&](const Use& use) {
    return (use.writes || touch.writes) && use.meets(touch.address, touch.address + touch.bytes);
  });
}

bool hasRun(const Mark& mark) { return mark->state == Queued::State::HasRun; }

}  // namespace

std::vector<Mark> EarlyTouches::workInTheWayOf(const EarlyTouch& touch) {
  std::vector<Mark> found;
  for (const auto& [sequence, queued] : std::views::reverse(m_context.streams.scheduler().pending())) {
    if (isInTheWay(*queued, touch)) found.push_back(queued);
    if (found.size() == mostWorkSuspected) break;
  }
  return found;
}

EarlyTouches::Sequel EarlyTouches::handleFault(uint64_t address, bool writes, uintptr_t instruction) {
  Scheduler& scheduler = m_context.streams.scheduler();
  if (!scheduler.guard().open(address)) return Sequel::Crash;
  const Allocation* allocation = m_context.memory.find(address);
  // A host function may well come before the work that is still queued, and so may whoever it wakes.
  if (allocation == nullptr || scheduler.isRunningHostFunction() || m_context.isInherited) return Sequel::GoOn;
  if (std::exchange(m_faultsSince, scheduler.workQueued()) != scheduler.workQueued()) m_stepsSince = 0;
  if (m_stepsSince == 0 || m_faults.size() > mostTouches) m_faults.clear();
  const bool steps = m_stepsSince++ < mostStepsAfterQueuing && m_steps++ < mostSteps;
  if (m_stepsSince == mostStepsAfterQueuing + 1) m_faults.clear();
  const Sequel sequel = steps ? Sequel::Step : Sequel::GoOn;
  EarlyTouch touch{
      .address = address, .writes = writes, .allocation = allocation->address, .workQueued = scheduler.workQueued()};
  const std::vector<Mark> suspects = workInTheWayOf(touch);
  if (suspects.empty()) return sequel;

  // Pages are closed again after each call and every few milliseconds, so a loop that waits for the device comes back.
  const uint64_t round = scheduler.callsMade() + (steps ? 0 : m_stepsSince);
  const auto [earlier, isFirst] = m_faults.try_emplace({instruction, address}, round);
  touch.site = &m_context.part<HostCode>().current();
  auto& text = m_context.part<SourceText>();
  const bool isOnPurpose = isAtomicInstruction(instruction) || readsOnPurpose(text.statementAt(*touch.site));
  const bool isPolling = (!isFirst && earlier->second != round) || (!writes && std::ranges::any_of(suspects, hasRun) &&
                                                                    (isOnPurpose || mayPoll(text, *touch.site)));
  touch.isDeliberate = isPolling || isOnPurpose;
  for (const Mark& suspect : suspects)
    if (suspect->touches.size() < mostTouches || isPolling) suspect->touches.push_back(touch);
  if (!isPolling) return sequel;
  servePoll(touch, suspects);
  // The host is to have its look, even if the page has been guarded anew.
  scheduler.guard().open(address);
  return sequel;
}

void EarlyTouches::servePoll(const EarlyTouch& touch, const std::vector<Mark>& suspects) {
  Scheduler& scheduler = m_context.streams.scheduler();
  // A loop may as well be going over the kernel's input again, which shows only once the kernel has run.
  for (const Mark& suspect : std::views::reverse(suspects)) {
    scheduler.runAhead(suspect);
    if (suspect->isDone()) return;
    if (isInTheWay(*suspect, touch)) break;
  }
  const std::vector<Mark> left = workInTheWayOf(touch);
  const auto seen = std::ranges::find_if(left, hasRun);
  if (!left.empty()) scheduler.tryThrough(seen != left.end() ? *seen : left.back());
}

void EarlyTouches::beforeSystemCall(uint64_t address, uint64_t bytes, bool writes) {
  Scheduler& scheduler = m_context.streams.scheduler();
  const Allocation* allocation = m_context.memory.find(address);
  const uint64_t last = saturatingAdd(address, bytes);
  if (allocation == nullptr || !scheduler.guard().covers(address, last)) return;
  if (scheduler.isRunningHostFunction()) return scheduler.guard().lift();
  // A read may bring fewer bytes than there is room for.
  const EarlyTouch touch{address, writes ? 1 : std::min(bytes, allocation->bytes), writes,
                         &m_context.part<HostCode>().current(), allocation->address};
  for (const Mark& suspect : workInTheWayOf(touch)) suspect->touches.push_back(touch);
  const uint64_t page = hostPageBytes();
  for (std::vector<Mark> guards;
       !(guards = workInTheWayOf({roundDown(address, page), roundUp(last, page) - roundDown(address, page), writes}))
            .empty();)
    if (!scheduler.tryThrough(guards.front())) return scheduler.guard().lift();
}

void EarlyTouches::judge(const Queued& queued, const Footprint& footprint) {
  const auto isIn = [](const Spans& spans, const EarlyTouch& it) {
    return spans.meets(it.address, it.address + it.bytes);
  };
  const auto workWrites = [&](const EarlyTouch& it) {
    return isIn(footprint.writes, it) || isIn(footprint.atomics, it);
  };
  const auto clashes = [&](const EarlyTouch& it) { return workWrites(it) || (it.writes && isIn(footprint.reads, it)); };
  // A host and a kernel that signal to each other order their other accesses by that.
  if (std::ranges::any_of(queued.touches, [&](const EarlyTouch& touch) {
        return (touch.isDeliberate && clashes(touch)) || isIn(footprint.volatiles, touch) ||
               (footprint.lookedAtAFlag && touch.writes && isIn(footprint.atomics, touch));
      }))
    return;
  std::set<uint64_t> told;
  for (const EarlyTouch& touch : queued.touches)
    if (clashes(touch) && told.insert(touch.allocation).second) report(queued, touch, workWrites(touch));
}

void EarlyTouches::report(const Queued& queued, const EarlyTouch& touch, bool workWrites) {
  const Allocation* allocation = m_context.memory.find(touch.address);
  if (allocation == nullptr) return;
  const Site& queuedAt = *queued.work.site;
  const Site& site = touch.site->place.line != 0 ? *touch.site : queuedAt;
  Finding finding{
      .kind = FindingKind::MissingWait,
      .message = fmt::format("The host {} '{}', at byte {}, without waiting for {} on {}, which {} it. That call only "
                             "queues the work, so {}.",
                             touch.writes ? "writes" : "reads", allocation->name,
                             withCommas(touch.address - allocation->address), queued.work.label,
                             queuedAt.lineAsSeenFrom(site), workWrites ? "writes" : "reads",
                             !touch.writes ? "the host may get the old value"
                             : workWrites  ? "either value may be left"
                                           : "the device may get the new value"),
      .fixes = {{"Wait for it first",
                 queued.stream == 0 ? "cudaDeviceSynchronize();" : "cudaStreamSynchronize(stream);"}},
      .buffer = allocation->name};
  if (&site != &queuedAt && queuedAt.place.file == site.place.file) finding.otherLine = queuedAt.place.line;
  m_context.record.report(site.cite(std::move(finding)));
}

}  // namespace launchlab::runtime

/// Called by the wrappers in system_calls/.
// NOLINTNEXTLINE(readability-identifier-naming): named as the runtime's other hooks are
extern "C" void __cudaBeforeSystemCall(const void* buffer, size_t bytes, bool writes) {
  using namespace launchlab::runtime;
  Context* context = Context::ifStarted();
  if (context == nullptr || !context->streams.scheduler().guard().isUp() || thisThread.holdsLock || bytes == 0) return;
  const Locked locked(*context);
  context->part<EarlyTouches>().beforeSystemCall(reinterpret_cast<uint64_t>(buffer), bytes, writes);
}
