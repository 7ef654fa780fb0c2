#pragma once

#include <chrono>
#include <condition_variable>

#include "core/program/runtime/streams/page_guard.h"
#include "core/program/runtime/streams/races.h"

namespace launchlab::runtime {

/// Runs queued work when the host comes to need it, and keeps the virtual clock. Work is done exactly when the host
/// may know that it is, so whatever is still pending is what the host has not waited for.
class Scheduler {
 public:
  explicit Scheduler(Context& context) : m_context(context), m_guard(context), m_races(context) {}

  Mark enqueue(const Stream& stream, Work work, std::vector<Mark> after);
  /// With all that comes before it. These let go of the lock while a host function runs.
  void runThrough(const Mark& mark);
  void runAll();
  /// For a host that does not block. False if a kernel has stalled, and waits for what the host may yet do.
  bool tryThrough(const Mark& mark);
  /// Runs it, or all for null, but leaves it pending, with only the memory that it really used still guarded.
  void runAhead(const Mark& mark);
  /// Keeps a program that never waits from queuing without end, as CUDA does.
  void makeRoom();
  /// At the program's end, for the checks alone: what it prints is lost.
  void runAbandonedWork();
  /// The same, but a program that crashes is not blamed for what it had no time to do.
  void runWorkOfCrash();

  /// Whether nothing but markers stands before it, or the host has been busy for so long since that a GPU is done.
  [[nodiscard]] bool wouldBeDone(const Queued& queued) const;
  /// Nothing but markers is queued.
  [[nodiscard]] bool isIdle() const;
  /// Some queued work need not follow the rest.
  [[nodiscard]] bool hasWorkBeside() const { return !m_pending.empty() && m_lastBranch > m_pending.begin()->first; }
  [[nodiscard]] const Pending& pending() const { return m_pending; }
  [[nodiscard]] uint64_t workQueued() const { return m_queued; }
  [[nodiscard]] uint64_t callsMade() const { return m_calls; }
  [[nodiscard]] bool isRunningHostFunction() const { return m_hostFunctionsRunning != 0; }
  PageGuard& guard() { return m_guard; }

  /// Around each call. The host's own long stretches count on the clock, and the time spent simulating does not.
  void hostEntered(std::optional<std::chrono::steady_clock::duration> threadWasAway);
  void hostLeft();
  /// The program has events to time with. Only then is it worth system calls to leave out a busy machine's delays.
  void startTiming() { m_isTimed = true; }

 private:
  using Clock = std::chrono::steady_clock;

  enum class Ending : uint8_t { None, Exit, Crash };

  void setClock(Queued& queued) const;
  /// For work that nothing pending comes before. False if it has stalled, and nothing else can run.
  bool step(const Mark& next);
  bool tryAllUpTo(uint64_t sequence);
  /// Begins it or goes on with it, and once it has run makes it done, with all that it follows.
  void run(const Mark& mark);
  void advance(Queued& queued, bool followsHostsMemory);
  void execute(Queued& queued);
  void executeChecked(Queued& queued, bool followsHostsMemory);
  void executeOnHost(Queued& queued);
  void complete(Queued& queued);
  void print(const Queued& queued);
  void protectPending();

  // In stalls.cpp.
  void noteStall(const Queued& queued);
  [[nodiscard]] bool canBegin(const Queued& queued) const;
  bool runBesideStalls();
  /// For a host that blocks: only its other threads can help now.
  void awaitOtherThreads();
  void limitStall();
  void giveUp(bool isCertain);

  // In running_ahead.cpp.
  /// True if the host may have seen it end.
  bool narrowUses(Queued& queued);
  /// A host that keeps fetching a few bytes in one stream may be waiting for a kernel in another.
  void servePollByCopy(const Queued& copy);
  /// A thread that keeps the device going for a host that waits without calling CUDA.
  void startHelper();
  void help();

  Context& m_context;
  Pending m_pending;
  uint64_t m_queued = 0;
  uint64_t m_calls = 0;
  /// The latest work that need not follow the one queued before it.
  uint64_t m_lastBranch = 0;
  std::condition_variable_any m_hostFunctionEnded;
  int m_hostFunctionsRunning = 0;
  /// Work that has stalled at some time, and has not run to its end.
  std::vector<Mark> m_stalled;
  Clock::time_point m_stalledAt;
  /// The sequence of the work that ran last, if that is a kernel.
  std::optional<uint64_t> m_latestKernel;
  Ending m_ending = Ending::None;
  bool m_hasHelper = false;
  bool m_isTimed = false;
  PageGuard m_guard;
  StreamRaces m_races;

  /// In microseconds: the host's time, and until when kernels, uploads and downloads each keep their engine busy.
  double m_now = 0;
  std::array<double, 3> m_busyUntil{};
  Clock::time_point m_leftAt = Clock::now();
};

}  // namespace launchlab::runtime
