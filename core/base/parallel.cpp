#include "core/base/parallel.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

#include "core/base/arithmetic.h"

namespace launchlab::inline base {

size_t coreCount() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(1U, std::thread::hardware_concurrency());
}

void parallelFor(size_t count, size_t grain, const std::function<void(size_t, size_t)>& work) {
  grain = std::max<size_t>(grain, 1);
  const size_t ranges = ceilDiv(count, grain);
  std::atomic<size_t> next = 0;
  std::atomic_flag failed;
  std::exception_ptr failure;
  const auto drain = [&] {
    try {
      for (size_t range = next++; range < ranges; range = next++)
        work(range * grain, std::min(count, (range + 1) * grain));
    } catch (...) {
      next = ranges;
      if (!failed.test_and_set()) failure = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> helpers;
    for (size_t i = 1; i < std::min(ranges, coreCount()); ++i) helpers.emplace_back(drain);
    drain();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace launchlab::inline base
