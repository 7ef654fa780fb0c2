#include "app/inject/kernel_times.h"

#include <dlfcn.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>

#include "app/inject/cupti_abi.h"
#include "app/inject/recorder.h"

namespace launchlab::inject {
namespace {

struct Expected {
  uint32_t correlation;
  int32_t launch;
  int32_t step;
};

/// Far more than are made before CUPTI hands a buffer back.
std::array<Expected, 1U << 16U> expected;
cupti::NextActivity nextActivity = nullptr;
cupti::FlushActivities flushActivities = nullptr;

void lendBuffer(uint8_t** buffer, size_t* bytes, size_t* mostRecords) {
  constexpr size_t bufferBytes = 256U << 10U;
  *buffer = static_cast<uint8_t*>(std::malloc(bufferBytes));
  *bytes = *buffer != nullptr ? bufferBytes : 0;
  *mostRecords = 0;
}

void takeBuffer(CUcontext /*context*/, uint32_t /*stream*/, uint8_t* buffer, size_t /*bytes*/, size_t filled) {
  for (cupti::KernelActivity* kernel = nullptr; nextActivity(buffer, filled, &kernel) == 0;) {
    if (kernel->kind != cupti::concurrentKernel || kernel->start == 0 || kernel->end <= kernel->start) continue;
    const Lock lock;
    const auto [correlation, launch, index] = expected[kernel->correlation % expected.size()];
    if (correlation == 0 || correlation != kernel->correlation) continue;
    ++shared().launches.rows[launch].timed;
    shared().launches.rows[launch].nanoseconds += kernel->end - kernel->start;
    if (index == program::recording::none) continue;
    program::recording::StepRow& step = shared().steps.rows[index];
    step.microseconds[step.timed++ % step.microseconds.size()] = static_cast<float>(kernel->end - kernel->start) / 1000;
  }
  std::free(buffer);
}

}  // namespace

void startTimingKernels(void* cuptiLibrary) {
  const auto lend = reinterpret_cast<cupti::RegisterBuffers>(dlsym(cuptiLibrary, "cuptiActivityRegisterCallbacks"));
  const auto enable = reinterpret_cast<cupti::EnableActivity>(dlsym(cuptiLibrary, "cuptiActivityEnable"));
  nextActivity = reinterpret_cast<cupti::NextActivity>(dlsym(cuptiLibrary, "cuptiActivityGetNextRecord"));
  flushActivities = reinterpret_cast<cupti::FlushActivities>(dlsym(cuptiLibrary, "cuptiActivityFlushAll"));
  if (lend == nullptr || enable == nullptr || nextActivity == nullptr || flushActivities == nullptr) return;
  if (lend(lendBuffer, takeBuffer) != 0 || enable(cupti::concurrentKernel) != 0) return;
  static const pid_t timedProcess = getpid();
  std::atexit([] {
    if (getpid() == timedProcess) flushActivities(cupti::alsoUnfinished);
  });
}

void expectTime(uint32_t correlation, int32_t launch, int32_t step) {
  if (nextActivity == nullptr) return;
  const Lock lock;
  expected[correlation % expected.size()] = {correlation, launch, step};
}

void collectTimes() {
  using Clock = std::chrono::steady_clock;
  static std::atomic<Clock::time_point> due;
  if (flushActivities == nullptr || Clock::now() < due.load()) return;
  due = Clock::now() + std::chrono::milliseconds(500);
  flushActivities(0);
}

}  // namespace launchlab::inject
