#include "app/inject/crashes.h"

#include <unistd.h>

#include <csignal>

#include "app/inject/copies.h"
#include "app/inject/recorder.h"
#include "app/inject/sites.h"

namespace launchlab::inject {
namespace {

/// A forked child has only a torn copy of the tables.
pid_t watchedProcess = 0;

void noteCrash(int signal, const siginfo_t& info) {
  program::recording::Crash& crash = shared().crash;
  if (crash.taken.exchange(true)) return;
  std::array<Frame, program::recording::mostFrames> frames{};
  describeCallers(walkStack(frames), crash.callers);
  if (info.si_code > 0 && (signal == SIGSEGV || signal == SIGBUS)) {
    const auto address = reinterpret_cast<uintptr_t>(info.si_addr);
    crash.pointee = describeKnownPointer(address);
    crash.hasAddress = info.si_code != SI_KERNEL;
    crash.following = describeKnownPointer(address + sizeof(size_t));
  }
  crash.signal = signal;
}

void onCrash(int signal, siginfo_t* info, void* /*context*/) {
  if (getpid() == watchedProcess) noteCrash(signal, *info);
  std::signal(signal, SIG_DFL);
  // A faulting instruction runs again by itself.
  if (info->si_code <= 0) raise(signal);
}

}  // namespace

void listenForCrashes() {
  watchedProcess = getpid();
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) {
    struct sigaction action{};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_sigaction = onCrash;
    action.sa_flags = SA_SIGINFO;
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace launchlab::inject
