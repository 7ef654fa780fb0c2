#pragma once

#include <cstdint>

namespace launchlab::inject {

/// Has this CUPTI time each kernel on the GPU. One that cannot leaves them untimed.
void startTimingKernels(void* cuptiLibrary);

/// Says which step of the recording a launch, by CUPTI's number for the call, belongs to.
void expectTime(uint32_t correlation, int32_t step);

}  // namespace launchlab::inject
