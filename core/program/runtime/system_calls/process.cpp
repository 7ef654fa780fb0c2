// The stand-in runtime must hear of a program's end and of its threads, and must get the faults of the pages that it
// protects, whatever the program does about signals.

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "wrap.h"

// NOLINTBEGIN(readability-identifier-naming): libc's names
extern "C" void __cudaBeforeLeaving(int status) __attribute__((weak));
extern "C" void __cudaBeforeThreadStarts() __attribute__((weak));
extern "C" bool __cudaKeepFaultAction(const struct sigaction* action, struct sigaction* earlier) __attribute__((weak));

namespace {

int quickStatus = 0;

void announceLeaving(int status) {
  if (__cudaBeforeLeaving != nullptr) __cudaBeforeLeaving(status);
}

/// It is registered first, so it comes after the program's own handlers, which may still wait.
[[gnu::constructor]] void hearOfQuickExit() {
  at_quick_exit([] { announceLeaving(quickStatus); });
}

/// A thread that blocks one of these is killed by a guarded page, or by the step that follows.
const sigset_t* sparingFaults(const sigset_t* blocked, sigset_t&& copy = {}) {
  if (blocked == nullptr) return nullptr;
  copy = *blocked;
  sigdelset(&copy, SIGSEGV);
  sigdelset(&copy, SIGTRAP);
  return &copy;
}

bool isKept(int signal, const struct sigaction* action, struct sigaction* earlier) {
  return signal == SIGSEGV && __cudaKeepFaultAction != nullptr && __cudaKeepFaultAction(action, earlier);
}

const struct sigaction* sparingFaults(const struct sigaction* action, struct sigaction&& copy = {}) {
  if (action == nullptr) return nullptr;
  copy = *action;
  copy.sa_mask = *sparingFaults(&action->sa_mask);
  return &copy;
}

/// Leaves the earlier handler in the place of the new one.
bool isKept(int signal, sighandler_t& handler, unsigned flags) {
  struct sigaction action{};
  struct sigaction earlier{};
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(flags);
  if (!isKept(signal, &action, &earlier)) return false;
  handler = earlier.sa_handler;
  return true;
}

}  // namespace

// Not through dlsym, which a signal's handler or a child of vfork may not call.
extern "C" void wrapExit(int status) __asm__("_exit");
void wrapExit(int status) {
  announceLeaving(status);
  syscall(SYS_exit_group, status);
}
extern "C" void wrapStandardExit(int status) __asm__("_Exit");
void wrapStandardExit(int status) { wrapExit(status); }

// clang-format off
WRAP(void, quick_exit, (int status), (status), quickStatus = status)
WRAP(int, pthread_create, (pthread_t* thread, const pthread_attr_t* how, void* (*body)(void*), void* given), (thread, how, body, given), if (__cudaBeforeThreadStarts != nullptr) __cudaBeforeThreadStarts())
WRAP(int, sigaction, (int signal, const struct sigaction* action, struct sigaction* earlier), (signal, sparingFaults(action), earlier), if (isKept(signal, action, earlier)) return 0)
WRAP(sighandler_t, signal, (int number, sighandler_t handler), (number, handler), if (isKept(number, handler, SA_RESTART)) return handler)
WRAP(sighandler_t, __sysv_signal, (int number, sighandler_t handler), (number, handler), if (isKept(number, handler, SA_RESETHAND | SA_NODEFER)) return handler)
WRAP(int, sigprocmask, (int how, const sigset_t* signals, sigset_t* earlier), (how, how == SIG_UNBLOCK ? signals : sparingFaults(signals), earlier), )
WRAP(int, pthread_sigmask, (int how, const sigset_t* signals, sigset_t* earlier), (how, how == SIG_UNBLOCK ? signals : sparingFaults(signals), earlier), )
WRAP(int, pthread_attr_setsigmask_np, (pthread_attr_t* thread, const sigset_t* blocked), (thread, sparingFaults(blocked)), )
WRAP(int, sigsuspend, (const sigset_t* blocked), (sparingFaults(blocked)), )
// clang-format on
// NOLINTEND(readability-identifier-naming)
