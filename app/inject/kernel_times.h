#pragma once

#include <cstdint>

namespace launchlab::inject {

/// Has this CUPTI time each kernel on the GPU. One that cannot leaves them untimed.
void startTimingKernels(void* cuptiLibrary);

/// Says which launch and step of the recording a call belongs to, by CUPTI's number for it. There may be no step.
void expectTime(uint32_t correlation, int32_t launch, int32_t step);

/// Takes the times so far, at most twice a second, so that a program which is killed loses few.
void collectTimes();

}  // namespace launchlab::inject
