#include "core/program/runtime/mistakes/crashes.h"

#include <fmt/core.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <string_view>

#include "core/program/runtime/mistakes/crash_findings.h"
#include "core/program/runtime/mistakes/suspicions.h"
#include "core/program/runtime/streams/early_touches.h"
#include "core/program/runtime/streams/scheduler.h"
#include "core/program/runtime/thread_state.h"

/// The real one, since system_calls/ has wrapped its usual name.
extern "C" int systemsSigaction(int signal, const struct sigaction* action,
                                struct sigaction* earlier) __asm__("__sigaction");

namespace launchlab::runtime {
namespace {

/// A kernel may have to run on it.
constexpr size_t signalStackBytes = 8 << 20;

std::array<struct sigaction, NSIG> programsActions;
std::atomic<bool> isWatching = false;
thread_local int fatalSignal = 0;

void changeMask(int how, sigset_t signals, int also) {
  if (also != 0) sigaddset(&signals, also);
  syscall(SYS_rt_sigprocmask, how, &signals, nullptr, NSIG / 8);
}

void dieOf(int signal) {
  const struct sigaction usual{};
  systemsSigaction(signal, &usual, nullptr);
  changeMask(SIG_UNBLOCK, {}, signal);
  std::raise(signal);
}

HostFault faultFrom(int signal, const siginfo_t& info, [[maybe_unused]] const ucontext_t& state) {
  HostFault fault{signal, reinterpret_cast<uint64_t>(info.si_addr), info.si_code == SI_KERNEL};
#ifdef __x86_64__
  fault.writes = (state.uc_mcontext.gregs[REG_ERR] & 2) != 0;
  fault.instruction = state.uc_mcontext.gregs[REG_RIP];
  fault.stack = state.uc_mcontext.gregs[REG_RSP];
#elif defined(__aarch64__)
  fault.instruction = state.uc_mcontext.pc;
  fault.stack = state.uc_mcontext.sp;
#endif
  return fault;
}

bool isHandledByProgram(int signal) {
  const auto handler = programsActions.at(signal).sa_handler;
  return handler != SIG_DFL && handler != SIG_IGN;
}

/// With several threads, a crash inside malloc or free leaves the heap locked, and explaining it would wait for ever.
void crashIfHeapIsLocked(int signal) {
  sigevent event{};
  event.sigev_notify = SIGEV_SIGNAL;
  event.sigev_signo = signal;
  timer_t timer{};
  if (__libc_single_threaded != 0 || timer_create(CLOCK_MONOTONIC, &event, &timer) != 0) return;
  const itimerspec patience{.it_value = {.tv_sec = 2}};
  timer_settime(timer, 0, &patience, nullptr);
  constexpr size_t beyondTheThreadsCache = 4096;
  void* volatile block = std::malloc(beyondTheThreadsCache);
  std::free(block);
  timer_delete(timer);
}

void recordCrash(Context& context, const HostFault& fault) {
  if (context.isInherited) return;
  crashIfHeapIsLocked(fault.signal);
  const bool isFatal = !isHandledByProgram(fault.signal);
  // A program with a handler may be probing its own memory.
  if (const auto finding = fault.signal != SIGABRT ? findingOfFault(context, fault) : std::nullopt;
      finding && (finding->kind != FindingKind::Crash || isFatal))
    context.record.report(*finding);
  // What is queued may have mistakes of its own, or show that the program crashed on results it had not waited for.
  if (isFatal && !thisThread.isRunningWork && thisThread.call == nullptr) {
    fatalSignal = fault.signal;
    context.streams.scheduler().runWorkOfCrash();
  }
  if (fault.signal == SIGABRT) context.part<Suspicions>().programFailed();
}

/// Only x86 lets a program step itself.
void setStepping([[maybe_unused]] ucontext_t& state, [[maybe_unused]] bool steps) {
#ifdef __x86_64__
  constexpr greg_t trapFlag = 0x100;
  greg_t& flags = state.uc_mcontext.gregs[REG_EFL];
  flags = steps ? flags | trapFlag : flags & ~trapFlag;
#endif
}

void afterStep(int signal, siginfo_t* info, void* state) {
  if (info->si_code != TRAP_TRACE) dieOf(signal);
  setStepping(*static_cast<ucontext_t*>(state), false);
  const Locked locked(Context::get());
  Context::get().streams.scheduler().guard().close();
}

void stepOnce(ucontext_t& state) {
  struct sigaction action{};
  sigaction(SIGTRAP, nullptr, &action);
  if (sigismember(&state.uc_sigmask, SIGTRAP) == 1 ||
      (action.sa_handler != SIG_DFL && action.sa_sigaction != afterStep))
    return;
  action.sa_sigaction = afterStep;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  sigaction(SIGTRAP, &action, nullptr);
  setStepping(state, true);
}

/// True when the instruction can be tried again.
bool handleFault(const HostFault& fault, ucontext_t& state) {
  Context* context = Context::ifStarted();
  // After abort() the heap may be in no state to be used.
  if (fault.signal == SIGABRT && (context == nullptr || thisThread.holdsLock)) return false;
  if (context == nullptr) context = &Context::get();
  const bool mayBeGuard = fault.signal == SIGSEGV;
  if (thisThread.holdsLock) {
    if (mayBeGuard && context->streams.scheduler().guard().open(fault.address)) return true;
    recordCrash(*context, fault);
    return false;
  }
  const Locked locked(*context);
  using enum EarlyTouches::Sequel;
  const auto sequel =
      mayBeGuard ? context->part<EarlyTouches>().handleFault(fault.address, fault.writes, fault.instruction) : Crash;
  if (sequel == Step) stepOnce(state);
  if (sequel == Crash) recordCrash(*context, fault);
  return sequel != Crash;
}

/// As the system would have called it.
void callProgramsHandler(int signal, siginfo_t* info, void* state) {
  const struct sigaction programs = programsActions.at(signal);
  if ((programs.sa_flags & SA_RESETHAND) != 0) programsActions.at(signal) = {};
  changeMask(SIG_BLOCK, programs.sa_mask, (programs.sa_flags & SA_NODEFER) == 0 ? signal : 0);
  if ((programs.sa_flags & SA_SIGINFO) != 0) return programs.sa_sigaction(signal, info, state);
  programs.sa_handler(signal);
}

void onSignal(int signal, siginfo_t* info, void* state) {
  thread_local bool isExplaining = false;
  const int programsErrno = errno;
  const bool isOwnDoing = info->si_code > 0 || (signal == SIGABRT && info->si_pid == getpid());
  const HostFault fault = faultFrom(signal, *info, *static_cast<const ucontext_t*>(state));
  bool isHandled = false;
  if (isOwnDoing && !isExplaining) {
    isExplaining = true;
    isHandled = handleFault(fault, *static_cast<ucontext_t*>(state));
    isExplaining = false;
  } else if (isOwnDoing && signal == SIGSEGV && thisThread.holdsLock) {
    isHandled = Context::get().streams.scheduler().guard().open(fault.address);
  }
  errno = programsErrno;
  if (isHandled) return;
  if (isHandledByProgram(signal)) return callProgramsHandler(signal, info, state);
  if (isOwnDoing || programsActions.at(signal).sa_handler != SIG_IGN) dieOf(signal);
}

/// Its soname; empty for none.
std::string_view runtimeOfProgram() {
  const link_map& program = *_r_debug.r_map;
  const char* names = nullptr;
  for (const ElfW(Dyn)* entry = program.l_ld; entry->d_tag != DT_NULL; ++entry)
    if (entry->d_tag == DT_STRTAB) names = pointerTo(entry->d_un.d_ptr);
  for (const ElfW(Dyn)* entry = program.l_ld; entry->d_tag != DT_NULL; ++entry)
    if (entry->d_tag == DT_NEEDED && std::string_view(names + entry->d_un.d_val).starts_with("libcudart."))
      return names + entry->d_un.d_val;
  return {};
}

/// Arrays that overflow the stack do so before the first CUDA call. The shells and compilers of a build are left alone.
[[gnu::constructor]] void watchFromTheStart() {
  const std::string_view runtime = runtimeOfProgram();
  if (std::getenv(program::simulationVariable) == nullptr || runtime.empty()) return;
  if (runtime == "libcudart.so.13") return watchForCrashes();
  Recorder(std::getenv(program::simulationVariable))
      .setUnsupported(fmt::format(
          "{} needs {}, and the simulator stands in only for CUDA 13's runtime. Build it with CUDA 13's nvcc.",
          program_invocation_short_name, runtime));
  _exit(EXIT_FAILURE);
}

}  // namespace

void watchForCrashes() {
  if (stack_t present{}; sigaltstack(nullptr, &present) == 0 && (present.ss_flags & SS_DISABLE) != 0) {
    void* pages =
        mmap(nullptr, signalStackBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    const stack_t own{pages, 0, signalStackBytes};
    if (pages != MAP_FAILED) sigaltstack(&own, nullptr);
  }
  struct sigaction action{};
  action.sa_sigaction = onSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT})
    if (struct sigaction earlier{};
        systemsSigaction(signal, &action, &earlier) == 0 && earlier.sa_sigaction != onSignal)
      programsActions.at(signal) = earlier;
  isWatching = true;
  changeMask(SIG_UNBLOCK, {}, SIGSEGV);
}

bool prepareForFaults() {
  // It stays blocked after a handler has left by longjmp.
  changeMask(SIG_UNBLOCK, {}, SIGSEGV);
  struct sigaction present{};
  return systemsSigaction(SIGSEGV, nullptr, &present) == 0 && present.sa_sigaction == onSignal;
}

void finishCrash() {
  if (fatalSignal != 0) dieOf(fatalSignal);
}

/// Called by the wrappers in system_calls/. The program's action for SIGSEGV is only remembered.
// NOLINTNEXTLINE(readability-identifier-naming): named as the runtime's other hooks are
extern "C" bool __cudaKeepFaultAction(const struct sigaction* action, struct sigaction* earlier) {
  if (!isWatching) return false;
  const struct sigaction before = programsActions[SIGSEGV];
  if (action != nullptr) programsActions[SIGSEGV] = *action;
  if (earlier != nullptr) *earlier = before;
  return true;
}

}  // namespace launchlab::runtime
