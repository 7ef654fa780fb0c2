#include "app/inject/faults.h"

#include <algorithm>

#include "app/inject/recorder.h"

namespace launchlab::inject {
namespace {
using namespace program::recording;

struct Pending {
  /// Zero for an empty place.
  uint64_t clock;
  int32_t launch;
  CUcontext context;
  uintptr_t stream;
};

std::array<Pending, std::tuple_size_v<decltype(Event::suspects)>> pending;
/// The newest that had to make room.
Pending displaced;
std::atomic<uint64_t> launches = 0;
std::atomic<int32_t> fault = none;

}  // namespace

void notePending(int32_t launch, CUcontext context, uintptr_t stream) {
  const Lock lock;
  auto* place = std::ranges::find_if(pending, [&](const Pending& other) {
    return other.launch == launch && other.context == context && other.stream == stream;
  });
  if (place == pending.end()) {
    place = std::ranges::min_element(pending, {}, &Pending::clock);
    if (place->clock != 0) displaced = *place;
  }
  *place = {++launches, launch, context, stream};
}

uint64_t launchClock() { return launches; }

void noteFinished(uint64_t clock, CUcontext context, std::optional<uintptr_t> stream) {
  const auto finish = [&](Pending& launch) {
    if (launch.clock <= clock && launch.context == context && launch.stream == stream.value_or(launch.stream))
      launch = {};
  };
  const Lock lock;
  std::ranges::for_each(pending, finish);
  finish(displaced);
}

bool isFault(int error) {
  return error == CUDA_ERROR_ILLEGAL_ADDRESS || error == CUDA_ERROR_LAUNCH_TIMEOUT || error == CUDA_ERROR_ASSERT ||
         (error >= CUDA_ERROR_HARDWARE_STACK_ERROR && error <= CUDA_ERROR_LAUNCH_FAILED);
}

void recordFault(int error, std::string_view call) {
  Event event{.type = program::Incident::Type::Fault, .error = error};
  {
    const Lock lock;
    if (fault != none) {
      ++shared().events.rows[fault].count;
      return;
    }
    std::ranges::sort(pending, std::greater{}, &Pending::clock);
    for (const Pending& launch : pending)
      if (launch.clock != 0) event.suspects[event.suspectCount++] = launch.launch;
    event.hasMoreSuspects = displaced.clock != 0;
  }
  fault = recordEvent(event, call);
}

void forgetFault() { fault = none; }

}  // namespace launchlab::inject
