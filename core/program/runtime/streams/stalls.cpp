// A kernel that waits for memory to change is set aside, while whatever CUDA could run beside it runs.

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>

#include "core/program/runtime/context.h"
#include "core/program/runtime/streams/scheduler.h"
#include "core/program/runtime/thread_state.h"

namespace launchlab::runtime {
namespace {

constexpr std::chrono::milliseconds timeBetweenLooks{5};
/// For a host that might yet end it.
constexpr double longestStallSeconds = 10;

std::atomic<bool> programHasThreads = false;

/// The folder has a link for each thread, and two of its own.
bool hasMoreThreadsThan(nlink_t count) {
  struct stat folder{};
  return stat("/proc/self/task", &folder) != 0 || folder.st_nlink != count + 2;
}

Finding adviceOnWaiting(const Work& waiter) {
  return waiter.site->cite(
      {.kind = FindingKind::StreamRace,
       .severity = Severity::Advice,
       .message = fmt::format("Here {} waits for a kernel in another stream. CUDA does not promise to run the two side "
                              "by side, so this can hang.",
                              waiter.label),
       .fixes = {{"Order them with an event, or make them one cooperative kernel"}},
       .launch = waiter.launch});
}

}  // namespace

void Scheduler::noteStall(const Queued& queued) {
  if (m_stalled.empty() && !queued.outcome.stall) return;
  m_stalledAt = Clock::now();
  forgetRivals(m_pending, nullptr);
  std::erase_if(m_stalled, [&](const Mark& stalled) { return stalled.get() == &queued; });
  if (queued.outcome.stall) m_stalled.push_back(m_pending.at(queued.sequence));
}

bool Scheduler::canBegin(const Queued& queued) const {
  const auto hasEnded = [](const Mark& earlier) { return earlier->state >= Queued::State::HasRun; };
  const auto fillsTheCard = [](const Mark& stalled) { return stalled->outcome.stall->fillsTheCard(); };
  return queued.state == Queued::State::Waiting && std::ranges::all_of(queued.after, hasEnded) &&
         (queued.work.kind != Work::Kind::Kernel || std::ranges::none_of(m_stalled, fillsTheCard));
}

bool Scheduler::runBesideStalls() {
  const auto freed = std::ranges::find_if(m_stalled, [&](const Mark& stalled) {
    return m_context.stickyError != cudaSuccess || stalled->outcome.stall->canGoOn();
  });
  if (freed != m_stalled.end()) {
    if (m_latestKernel && m_latestKernel != (*freed)->sequence && m_context.stickyError == cudaSuccess)
      m_context.record.report(adviceOnWaiting((*freed)->work));
    run(Mark(*freed));
    return true;
  }
  const auto other = std::ranges::find_if(m_pending, [&](const auto& entry) { return canBegin(*entry.second); });
  if (other != m_pending.end()) {
    run(Mark(other->second));
    return true;
  }
  const auto impatient =
      std::ranges::find_if(m_stalled, [](const Mark& stalled) { return stalled->outcome.stall->runOutOfPatience(); });
  if (impatient == m_stalled.end()) return false;
  run(Mark(*impatient));
  return true;
}

void Scheduler::awaitOtherThreads() {
  const bool hasOthers = programHasThreads && hasMoreThreadsThan(m_hasHelper ? 2 : 1);
  if (m_ending != Ending::None || (!hasOthers && !isRunningHostFunction())) giveUp(true);
  limitStall();
  m_hostFunctionEnded.wait_for(m_context.lock, timeBetweenLooks);
}

void Scheduler::limitStall() {
  const double budget = m_context.settings.budgetSeconds;
  const std::chrono::duration<double> longest(budget > 0 ? std::min(budget, longestStallSeconds) : longestStallSeconds);
  if (Clock::now() - m_stalledAt > longest) giveUp(false);
}

void Scheduler::giveUp(bool isCertain) {
  m_guard.lift();
  try {
    m_stalled.front()->outcome.stall->giveUp(isCertain);
  } catch (const std::exception&) {
    m_context.endAtException();
  }
}

/// Called by the wrappers in system_calls/.
// NOLINTNEXTLINE(readability-identifier-naming): named as the runtime's other hooks are
extern "C" void __cudaBeforeThreadStarts() {
  if (!thisThread.holdsLock) programHasThreads = true;
}

}  // namespace launchlab::runtime
