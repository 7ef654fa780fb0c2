#include "core/program/runtime/streams/scheduler.h"

#include <fmt/core.h>
#include <pthread.h>

#include <algorithm>
#include <cfenv>
#include <csignal>
#include <cstdio>
#include <thread>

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
constexpr milliseconds helperTick{5};
/// Then the host may be polling memory that no guard covers.
constexpr milliseconds longestNeglect{1000};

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
  if (!m_pending.empty() && !queued->follows(*m_pending.rbegin()->second)) m_lastBranch = queued->sequence;
  m_pending.emplace_hint(m_pending.end(), queued->sequence, queued);
  if (mayMeetHost || queued->work.kind == Work::Kind::HostFunction) startHelper();
  if (mayMeetHost && m_context.settings.checks) m_guard.protect(queued->work);
  return queued;
}

void Scheduler::runThrough(const Mark& mark) {
  if (!mark) return;
  const bool wasDone = mark->isDone();
  while (!mark->isDone()) {
    const Mark next =
        std::ranges::find_if(m_pending, [&](const auto& it) { return mark->follows(*it.second); })->second;
    if (next->state == Queued::State::Running)
      m_hostFunctionEnded.wait(m_context.lock);
    else
      run(next);
  }
  m_now = std::max(m_now, mark->endsAt);
  if (!wasDone) protectPending();
}

void Scheduler::runAll() {
  // What other threads queue meanwhile is not waited for.
  for (const uint64_t last = m_queued; !m_pending.empty() && m_pending.begin()->first <= last;) {
    const Mark next = m_pending.begin()->second;
    if (next->state == Queued::State::Running)
      m_hostFunctionEnded.wait(m_context.lock);
    else
      run(next);
    m_now = std::max(m_now, next->endsAt);
  }
  protectPending();
}

void Scheduler::makeRoom() {
  if (m_pending.size() <= mostPending) return;
  // A host function may be waiting for this very thread.
  while (m_pending.size() > mostPending / 2 && m_pending.begin()->second->work.kind != Work::Kind::HostFunction)
    run(Mark(m_pending.begin()->second));
  protectPending();
}

void Scheduler::runAbandonedWork() {
  if (isRunningHostFunction()) return m_guard.lift();
  m_isAbandoned = true;
  runAll();
  m_isAbandoned = false;
}

void Scheduler::runTouchedWork() {
  if (std::ranges::any_of(m_pending, [](const auto& entry) { return !entry.second->touches.empty(); }))
    runAbandonedWork();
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
  Queued& queued = *mark;
  queued.state = Queued::State::Running;
  m_guard.lift();
  Running running;
  if (queued.work.kind == Work::Kind::HostFunction)
    executeOnHost(queued, running);
  else if (queued.work.run && m_context.stickyError == cudaSuccess)
    executeChecked(queued, running);
  print(queued, running);
  if (running.fault != cudaSuccess) {
    m_context.stickyError = running.fault;
    m_context.record.noteError(errorName(running.fault));
  }
  finish(queued, running.microseconds);
}

void Scheduler::execute(Queued& queued, Running& running) {
  std::optional<DefaultRounding> rounding;
  if (queued.work.kind == Work::Kind::Kernel || queued.work.kind == Work::Kind::Library) rounding.emplace();
  thisThread.isRunningWork = true;
  try {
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

void Scheduler::executeChecked(Queued& queued, Running& running) {
  std::set<uint64_t> contested;
  const bool isInLine = m_lastBranch <= m_pending.begin()->first;
  const std::vector<Mark> rivals =
      isInLine && queued.rivals.empty() ? std::vector<Mark>() : m_races.rivalsOf(queued, m_pending, contested);
  for (const EarlyTouch& touch : queued.touches) contested.insert(touch.allocation);
  if (contested.empty()) return execute(queued, running);
  const auto footprint = std::make_shared<Footprint>(m_context, queued, std::move(contested));
  if (queued.work.kind == Work::Kind::Kernel) running.listener = footprint.get();
  execute(queued, running);
  footprint->finish();
  m_context.part<EarlyTouches>().judge(queued, *footprint);
  m_races.judge(queued, footprint, rivals);
}

void Scheduler::executeOnHost(Queued& queued, Running& running) {
  if (m_isAbandoned) return;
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

void Scheduler::print(const Queued& queued, const Running& running) {
  if (m_isAbandoned && !running.printed.empty()) {
    const auto lines = std::max<uint64_t>(std::ranges::count(running.printed, '\n'), 1);
    m_context.part<Suspicions>().warn(queued.work.site->cite(
        {.kind = FindingKind::LostPrintf,
         .message = fmt::format("The program ends without waiting for {}, so the {} that it prints may never appear.",
                                queued.work.label, lines == 1 ? "line" : counted(lines, "line")),
         .fixes = {{"Wait for it after the launch", "cudaDeviceSynchronize();"}},
         .launch = queued.work.launch}));
  }
  if (m_isAbandoned) return;
  for (const auto& [text, file] : {std::pair{&running.printed, stdout}, {&running.printedErrors, stderr}}) {
    if (text->empty()) continue;
    m_context.record.notePrinted(*text);
    std::fwrite(text->data(), 1, text->size(), file);
    std::fflush(file);
  }
}

void Scheduler::finish(Queued& queued, double microseconds) {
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

void Scheduler::startHelper() {
  if (std::exchange(m_hasHelper, true)) return;
  // The program's signals are for its own threads.
  sigset_t blocked;
  sigset_t programs;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_SETMASK, &blocked, &programs);
  std::thread([this] {
    for (milliseconds neglected{};;) {
      std::this_thread::sleep_for(helperTick);
      const Locked locked(m_context);
      neglected = Clock::now() - m_leftAt < helperTick ? milliseconds{} : neglected + helperTick;
      help(neglected);
    }
  }).detach();
  pthread_sigmask(SIG_SETMASK, &programs, nullptr);
}

void Scheduler::help(milliseconds idle) {
  if (m_pending.empty() || isRunningHostFunction()) return;
  m_guard.close();
  const uint64_t done = m_queued - m_pending.size();
  if (idle >= longestNeglect) runAll();
  while (!isRunningHostFunction()) {
    const auto callback = std::ranges::find(m_pending, Work::Kind::HostFunction,
                                            [](const auto& entry) { return entry.second->work.kind; });
    if (callback == m_pending.end()) break;
    runThrough(Mark(callback->second));
  }
  // Only time that the host spends on its own counts.
  if (m_queued - m_pending.size() != done) m_leftAt = Clock::now();
}

}  // namespace launchlab::runtime
