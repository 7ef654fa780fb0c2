#pragma once

#include <pthread.h>

#include <csignal>

namespace launchlab::inline base {

/// Threads that start while it lives get no signal but their own faults. Inside a user's program, the rest are for
/// that program's threads.
class StartingOwnThreads {
 public:
  StartingOwnThreads() {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP}) sigdelset(&blocked, fault);
    pthread_sigmask(SIG_SETMASK, &blocked, &m_before);
  }
  StartingOwnThreads(const StartingOwnThreads&) = delete;
  StartingOwnThreads& operator=(const StartingOwnThreads&) = delete;
  ~StartingOwnThreads() { pthread_sigmask(SIG_SETMASK, &m_before, nullptr); }

 private:
  sigset_t m_before{};
};

}  // namespace launchlab::inline base
