#include "core/cuda/compile/compile_clock.h"

#include <fmt/core.h>

#include <condition_variable>

#include "core/base/files.h"
#include "core/base/resource_limits.h"
#include "core/base/stopwatch.h"
#include "core/base/text.h"
#include "core/base/units.h"

namespace launchlab::cuda {
namespace {

constexpr double usualCompileSeconds = 120;
constexpr std::string_view usualSuspects = "Look for a template, a macro or an unrolled loop that grows without bound";

std::function<void(const std::string&)> overrunHandler;

void watchCompile(const std::stop_token& finished, const std::string& file, double seconds) {
  constexpr uint64_t ordinaryGrowth = 256 << 20;
  const Stopwatch clock;
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any pause;
  const uint64_t before = residentMemory();
  while (!pause.wait_for(lock, finished, std::chrono::milliseconds(100), [&] { return finished.stop_requested(); })) {
    if (clock.seconds() > seconds)
      return overrunHandler(fmt::format(
          "{}: compiling did not finish within the limit of {} s. {}, or allow longer with LAUNCHLAB_COMPILE_SECONDS.",
          file, seconds, usualSuspects));
    const uint64_t taken = std::max(residentMemory(), before) - before;
    if (taken > ordinaryGrowth && taken > freeHostMemory())
      return overrunHandler(fmt::format("{}: compiling took {}, and the limit is half of the free memory. {}.", file,
                                        formatBytes(taken), usualSuspects));
  }
}

}  // namespace

CompileClock::CompileClock(const std::string& file) {
  const double stated = parseNumber<double>(environmentVariable("LAUNCHLAB_COMPILE_SECONDS")).value_or(0);
  if (overrunHandler) m_watcher = std::jthread(watchCompile, file, stated > 0 ? stated : usualCompileSeconds);
}

void CompileClock::onOverrun(std::function<void(const std::string&)> giveUp) { overrunHandler = std::move(giveUp); }

}  // namespace launchlab::cuda
