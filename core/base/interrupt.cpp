#include "core/base/interrupt.h"

#include <unistd.h>

#include <csignal>
#include <thread>

#include "core/base/stopwatch.h"

namespace launchlab::inline base {

std::stop_token stopOnInterrupt() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, number);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  const std::stop_source source;
  std::thread([signals, source = source]() mutable {
    int number = 0;
    sigwait(&signals, &number);
    source.request_stop();
    // `timeout` and some shells deliver one interruption twice.
    for (const Stopwatch since; since.seconds() < 1;) sigwait(&signals, &number);
    _exit(128 + number);
  }).detach();
  return source.get_token();
}

}  // namespace launchlab::inline base
