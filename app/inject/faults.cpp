#include "app/inject/faults.h"

#include <algorithm>
#include <vector>

#include "app/inject/copies.h"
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
  int32_t site;
  ArgumentWords words;
};

std::array<Pending, std::tuple_size_v<decltype(Event::suspects)>> pending;
/// The newest that had to make room.
Pending displaced;
std::atomic<uint64_t> launches = 0;
std::atomic<int32_t> fault = none;

/// Looks for an argument that a kernel cannot reach. Whole arguments say more than the members of structs.
void blameArgument(Event& event, const std::vector<Pending>& suspects, bool amongMembers) {
  // Below this, numbers pass for the addresses of a program that is not position-independent.
  constexpr uint64_t lowestAddress = uint64_t{1} << 32U;
  const int32_t gpu = currentGpu();
  const bool reachesHost =
      gpu != none && shared().gpus.rows[gpu].attributes[CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS] != 0;
  for (size_t index = suspects.size(); index-- > 0;) {
    for (const ArgumentWords::Word& word : suspects[index].words) {
      if (event.argument != 0 || word.isMember != amongMembers || word.value < lowestAddress) continue;
      const program::Pointee pointee = describePointer(word.value);
      if (pointee.isPageable() ? reachesHost : pointee.place != program::Pointee::Place::Freed) continue;
      event.transfer.source = pointee;
      event.argument = word.argument;
      event.isInsideArgument = word.isMember;
      event.launchSite = suspects[index].site;
      std::rotate(event.suspects.begin(), &event.suspects[index], &event.suspects[index] + 1);
    }
  }
}

void examineArguments(Event& event, const std::vector<Pending>& suspects) {
  for (const bool amongMembers : {false, true}) blameArgument(event, suspects, amongMembers);
  if (event.argument != 0 || suspects.size() != 1) return;
  event.launchSite = suspects[0].site;
  for (const ArgumentWords::Word& word : suspects[0].words)
    if (!word.isMember && word.value == 0) event.zeroArguments |= 1U << (word.argument - 1U);
}

}  // namespace

void notePending(int32_t launch, CUcontext context, uintptr_t stream, int32_t site, const ArgumentWords& words) {
  const Lock lock;
  auto* place = std::ranges::find_if(pending, [&](const Pending& other) {
    return other.launch == launch && other.context == context && other.stream == stream;
  });
  if (place == pending.end()) {
    place = std::ranges::min_element(pending, {}, &Pending::clock);
    if (place->clock != 0) displaced = *place;
  }
  *place = {++launches, launch, context, stream, site, words};
}

uint64_t launchClock() { return launches; }

void noteFinished(uint64_t clock, CUcontext context, std::optional<uintptr_t> stream) {
  const auto finish = [&](Pending& launch) {
    if (launch.clock <= clock && launch.context == context && launch.stream == stream.value_or(launch.stream))
      launch.clock = 0;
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
  std::vector<Pending> suspects;
  {
    const Lock lock;
    if (fault != none) {
      ++shared().events.rows[fault].count;
      return;
    }
    std::ranges::sort(pending, std::greater{}, &Pending::clock);
    std::ranges::copy_if(pending, std::back_inserter(suspects),
                         [](const Pending& launch) { return launch.clock != 0; });
    for (const Pending& launch : suspects) event.suspects[event.suspectCount++] = launch.launch;
    event.hasMoreSuspects = displaced.clock != 0;
  }
  if (error == CUDA_ERROR_ILLEGAL_ADDRESS) examineArguments(event, suspects);
  fault = recordEvent(event, call);
}

void forgetFault() { fault = none; }

}  // namespace launchlab::inject
