#include "core/program/runtime/streams/scheduler.h"

#include <fmt/core.h>

#include <algorithm>
#include <cfenv>
#include <cstdio>

#include "core/base/error.h"
#include "core/base/units.h"
#include "core/program/runtime/context.h"
#include "core/program/runtime/error_names.h"
#include "core/program/runtime/mistakes/suspicions.h"
#include "core/program/runtime/streams/early_touches.h"
#include "core/program/runtime/thread_state.h"

namespace launchlab::runtime {
namespace {
using std::chrono::milliseconds;

constexpr size_t mostPending = 1024;
constexpr double microsecondsPerCall = 1;
/// A shorter stretch of the host's own is mostly noise.
constexpr milliseconds shortestHostWork{1};
constexpr double microsecondsUntilSurelyDone = 20'000;

/// The program may round differently, or flush small numbers to zero.
class DefaultRounding {
 public:
  DefaultRounding() {
    std::fegetenv(&m_programs);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultRounding(const DefaultRounding&) = delete;
  DefaultRounding& operator=(const DefaultRounding&) = delete;
  ~DefaultRounding() { std::fesetenv(&m_programs); }

 private:
  std::fenv_t m_programs{};
};

/// Zero for kernels' engine, then those of uploads and downloads.
size_t engineOf(Allocations& memory, const Work& work) {
  if (work.kind != Work::Kind::Copy) return 0;
  const auto isOnDevice = [&](bool writes) {
    return std::ranges::any_of(work.uses, [&](const Use& use) {
      const Allocation* allocation = memory.find(use.address);
      return use.writes == writes && allocation != nullptr && !allocation->isHostVisible();
    });
  };
  if (isOnDevice(true) == isOnDevice(false)) return 0;
  return isOnDevice(true) ? 1 : 2;
}

}  // namespace

void Scheduler::setClock(Queued& queued) const {
  if (queued.stream == 0) queued.legacyClock = queued.sequence;
  for (const Mark& earlier : queued.after) queued.legacyClock = std::max(queued.legacyClock, earlier->legacyClock);
  const uint64_t oldest = m_pending.empty() ? queued.sequence : m_pending.begin()->first;
  const auto learn = [&](uint64_t stream, Queued::Latest latest) {
    if (latest.sequence < oldest || (latest.isBlocking && latest.sequence <= queued.legacyClock)) return;
    Queued::Latest& known = queued.clock[stream];
    if (known.sequence < latest.sequence) known = latest;
  };
  for (const Mark& earlier : queued.after)
    for (const auto& [stream, latest] : earlier->clock) learn(stream, latest);
  learn(queued.stream, {queued.sequence, queued.isBlocking});
}

Mark Scheduler::enqueue(const Stream& stream, Work work, std::vector<Mark> after) {
  const bool mayMeetHost = m_context.memory.anyIsHostVisible();
  if (work.kind == Work::Kind::Kernel && mayMeetHost) m_guard.addIndirectUses(work);
  std::erase(after, nullptr);
  auto queued = std::make_shared<Queued>(Queued{.work = std::move(work),
                                                .sequence = ++m_queued,
                                                .stream = stream.number,
                                                .isBlocking = stream.isBlocking(),
                                                .after = std::move(after),
                                                .submittedAt = m_now});
  setClock(*queued);
  servePollByCopy(*queued);
  if (queued->work.kind == Work::Kind::Kernel) ++m_context.record.totals().launchesPending;
  if (!m_pending.empty() && !queued->follows(*m_pending.rbegin()->second)) m_lastBranch = queued->sequence;
  m_pending.emplace_hint(m_pending.end(), queued->sequence, queued);
  if (mayMeetHost || queued->work.kind == Work::Kind::HostFunction) startHelper();
  if (mayMeetHost && m_context.settings.checks) m_guard.protect(queued->work);
  return queued;
}

bool Scheduler::step(const Mark& next) {
  if (next->state == Queued::State::Stalled) return runBesideStalls();
  if (next->state == Queued::State::Running)
    m_hostFunctionEnded.wait(m_context.lock);
  else
    run(next);
  return true;
}

bool Scheduler::tryThrough(const Mark& mark) {
  const bool wasDone = mark->isDone();
  const auto comesFirst = [&](const auto& entry) { return mark->follows(*entry.second); };
  while (!mark->isDone() && step(Mark(std::ranges::find_if(m_pending, comesFirst)->second))) continue;
  m_now = std::max(m_now, mark->endsAt);
  if (!mark->isDone()) limitStall();
  if (!wasDone) protectPending();
  return mark->isDone();
}

void Scheduler::runThrough(const Mark& mark) {
  while (mark && !tryThrough(mark)) awaitOtherThreads();
}

bool Scheduler::tryAllUpTo(uint64_t sequence) {
  bool moves = true;
  while (moves && !m_pending.empty() && m_pending.begin()->first <= sequence) {
    const Mark next = m_pending.begin()->second;
    moves = step(next);
    m_now = std::max(m_now, next->endsAt);
  }
  protectPending();
  return moves;
}

void Scheduler::runAll() {
  // What other threads queue meanwhile is not waited for.
  for (const uint64_t last = m_queued; !tryAllUpTo(last);) awaitOtherThreads();
}

void Scheduler::makeRoom() {
  if (m_pending.size() <= mostPending) return;
  // A host function may be waiting for this very thread.
  while (m_pending.size() > mostPending / 2 && m_pending.begin()->second->work.kind != Work::Kind::HostFunction)
    if (!step(Mark(m_pending.begin()->second))) break;
  protectPending();
}

void Scheduler::runAbandonedWork() {
  if (isRunningHostFunction()) return m_guard.lift();
  m_ending = Ending::Exit;
  runAll();
  m_ending = Ending::None;
}

void Scheduler::runWorkOfCrash() {
  m_ending = Ending::Crash;
  if (!isRunningHostFunction()) tryAllUpTo(m_queued);
}

bool Scheduler::wouldBeDone(const Queued& queued) const {
  return std::ranges::none_of(m_pending, [&](const auto& entry) {
    const Queued& earlier = *entry.second;
    return earlier.work.kind != Work::Kind::Marker && queued.follows(earlier) &&
           m_now - earlier.submittedAt < microsecondsUntilSurelyDone;
  });
}

bool Scheduler::isIdle() const {
  return std::ranges::all_of(m_pending,
                             [](const auto& entry) { return entry.second->work.kind == Work::Kind::Marker; });
}

void Scheduler::protectPending() {
  if (!m_context.memory.anyIsHostVisible() || !m_context.settings.checks) return;
  for (const auto& [sequence, queued] : m_pending) m_guard.protect(queued->work);
}

void Scheduler::run(const Mark& mark) {
  if (mark->state != Queued::State::HasRun) advance(*mark, false);
  for (auto entry = m_pending.begin(); mark->state == Queued::State::HasRun;)
    if (const Mark earlier = (entry++)->second; mark->follows(*earlier)) complete(*earlier);
}

void Scheduler::advance(Queued& queued, bool followsHostsMemory) {
  queued.state = Queued::State::Running;
  m_guard.lift();
  if (m_context.stickyError != cudaSuccess) queued.outcome.stall.reset();
  if (queued.work.kind == Work::Kind::HostFunction)
    executeOnHost(queued);
  else if (queued.work.run && m_context.stickyError == cudaSuccess)
    executeChecked(queued, followsHostsMemory);
  m_latestKernel = queued.work.kind == Work::Kind::Kernel ? std::optional(queued.sequence) : std::nullopt;
  queued.state = queued.outcome.stall ? Queued::State::Stalled : Queued::State::HasRun;
  noteStall(queued);
  if (queued.outcome.stall) return;
  if (queued.work.kind == Work::Kind::Kernel) --m_context.record.totals().launchesPending;
  if (queued.outcome.fault == cudaSuccess) return;
  m_context.stickyError = queued.outcome.fault;
  m_context.record.noteError(errorName(queued.outcome.fault));
}

void Scheduler::execute(Queued& queued) {
  std::optional<DefaultRounding> rounding;
  if (queued.work.kind == Work::Kind::Kernel || queued.work.kind == Work::Kind::Library) rounding.emplace();
  Running& running = queued.outcome;
  thisThread.isRunningWork = true;
  try {
    if (const std::shared_ptr<Stall> stall = std::exchange(running.stall, nullptr))
      stall->goOn(running);
    else
      queued.work.run(running);
  } catch (const DeviceError&) {
    running.fault = cudaErrorIllegalAddress;
    m_context.record.report(queued.work.site->cite(
        {.kind = FindingKind::UseAfterFree,
         .message = fmt::format("When its turn comes, {} uses memory that has been freed.", queued.work.label),
         .fixes = {{"Free it only after the work that uses it has ended"}}}));
  } catch (const std::exception&) {
    m_context.endAtException();
  }
  thisThread.isRunningWork = false;
}

void Scheduler::executeChecked(Queued& queued, bool followsHostsMemory) {
  if (queued.outcome.stall) {
    execute(queued);
    if (queued.outcome.stall || !queued.footprint) return;
    queued.footprint->finish();
    // Its waits may have ordered it after all that the host did before it last wrote or queued anything.
    if (std::ranges::any_of(queued.touches, &EarlyTouch::writes)) queued.touches.clear();
    std::erase_if(queued.touches, [&](const EarlyTouch& touch) { return touch.workQueued != m_queued; });
    return;
  }
  std::set<uint64_t> contested;
  const bool mayRace = m_stalled.empty() && (hasWorkBeside() || !queued.rivals.empty());
  const std::vector<Mark> rivals = mayRace ? m_races.rivalsOf(queued, m_pending, contested) : std::vector<Mark>();
  for (const EarlyTouch& touch : queued.touches) contested.insert(touch.allocation);
  for (const Use& use : queued.work.uses)
    if (const Allocation* allocation = followsHostsMemory ? m_context.memory.find(use.address) : nullptr;
        allocation != nullptr && allocation->isHostVisible())
      contested.insert(allocation->address);
  if (contested.empty()) return execute(queued);
  queued.footprint = std::make_shared<Footprint>(m_context, queued, std::move(contested));
  if (queued.work.kind == Work::Kind::Kernel) queued.outcome.listener = queued.footprint.get();
  execute(queued);
  if (queued.outcome.stall) return;
  queued.footprint->finish();
  if (mayHaveWaited(queued))
    forgetRivals(m_pending, &queued);
  else
    m_races.judge(queued, queued.footprint, rivals);
  if (queued.footprint.use_count() == 1) queued.footprint->forgetChanges();
}

void Scheduler::executeOnHost(Queued& queued) {
  if (m_ending != Ending::None) return;
  Running& running = queued.outcome;
  ++m_hostFunctionsRunning;
  const ThreadState outer = std::exchange(thisThread, {.isInHostFunction = true});
  m_context.lock.unlock();
  const Clock::time_point start = Clock::now();
  queued.work.run(running);
  const Clock::duration taken = Clock::now() - start;
  m_context.lock.lock();
  thisThread = outer;
  --m_hostFunctionsRunning;
  if (taken >= shortestHostWork) running.microseconds = std::chrono::duration<double, std::micro>(taken).count();
  m_hostFunctionEnded.notify_all();
}

void Scheduler::print(const Queued& queued) {
  const Running& running = queued.outcome;
  if (m_ending == Ending::Exit && !running.printed.empty()) {
    const auto lines = std::max<uint64_t>(std::ranges::count(running.printed, '\n'), 1);
    m_context.part<Suspicions>().warn(queued.work.site->cite(
        {.kind = FindingKind::LostPrintf,
         .message = fmt::format("The program ends without waiting for {}, so the {} that it prints may never appear.",
                                queued.work.label, lines == 1 ? "line" : counted(lines, "line")),
         .fixes = {{"Wait for it after the launch", "cudaDeviceSynchronize();"}},
         .launch = queued.work.launch}));
  }
  if (m_ending != Ending::None) return;
  for (const auto& [text, file] : {std::pair{&running.printed, stdout}, {&running.printedErrors, stderr}}) {
    if (text->empty()) continue;
    m_context.record.notePrinted(*text);
    std::fwrite(text->data(), 1, text->size(), file);
    std::fflush(file);
  }
}

void Scheduler::complete(Queued& queued) {
  if (queued.footprint) m_context.part<EarlyTouches>().judge(queued, *queued.footprint);
  print(queued);
  const double microseconds = queued.outcome.microseconds;
  double start = queued.submittedAt;
  for (const Mark& earlier : queued.after) start = std::max(start, earlier->endsAt);
  queued.endsAt = start + microseconds;
  if (microseconds > 0 && queued.work.kind != Work::Kind::HostFunction) {
    double& busyUntil = m_busyUntil.at(engineOf(m_context.memory, queued.work));
    busyUntil = queued.endsAt = std::max(start, busyUntil) + microseconds;
  }
  queued = {
      .sequence = queued.sequence, .stream = queued.stream, .state = Queued::State::Done, .endsAt = queued.endsAt};
  m_pending.erase(queued.sequence);
}

void Scheduler::hostEntered(std::optional<Clock::duration> threadWasAway) {
  ++m_calls;
  const Clock::duration away = std::min(Clock::now() - m_leftAt, threadWasAway.value_or(Clock::duration::max()));
  m_now += away >= shortestHostWork ? std::chrono::duration<double, std::micro>(away).count() : microsecondsPerCall;
}

void Scheduler::hostLeft() {
  m_guard.close();
  m_leftAt = Clock::now();
  if (m_isTimed) thisThread.away.emplace();
}

}  // namespace launchlab::runtime
