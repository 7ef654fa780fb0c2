#pragma once

#include <cuda.h>

#include <string_view>

#include "core/program/watch/recording.h"

// Headers before CUDA 12.4 lack it.
extern "C" CUresult cuFuncGetParamInfo(CUfunction func, size_t paramIndex, size_t* paramOffset, size_t* paramSize);

namespace launchlab::inject {

/// Maps the recording that launchlab made for this program. False when there is none.
bool openRecording();
program::recording::Recording& shared();

/// Guards the recording, and this process's own tables. Never call the driver or the loader while holding it.
class Lock {
 public:
  Lock();
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock();
};

void* driverFunction(const char* name);

/// Calls the driver, never the runtime, whose last error belongs to the program. The name must be the exported one.
#define LAUNCHLAB_ASK(function, ...)                                                              \
  [&] {                                                                                           \
    static const auto entry = reinterpret_cast<decltype(&(function))>(driverFunction(#function)); \
    return entry != nullptr && entry(__VA_ARGS__) == CUDA_SUCCESS;                                \
  }()

/// The runtime launches a CUkernel in a CUfunction's place.
CUfunction functionOf(CUfunction handle);

void recordProblem(std::string_view problem);

/// The place in the recording of the current context's card.
int32_t currentGpu();

/// Counts a launch, and gives its place in the recording. Without a `function` the kernel's needs stay unknown.
int32_t recordLaunch(CUfunction function, CUcontext context, const char* symbol, const program::recording::Shape& shape,
                     int error);

/// The lock must be held.
int32_t addSite(std::string_view callers);

/// Counts a call, and gives its place in the recording.
int32_t recordStep(program::recording::StepKey step, std::string_view call);

/// Adds the callers, and gives its place in the recording. A repeat from the same place is only counted.
int32_t recordEvent(program::recording::Event event, std::string_view call);

}  // namespace launchlab::inject
