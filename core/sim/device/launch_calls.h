#pragma once

#include "core/sim/device/caller.h"

/// The calls of the CUDA runtime that queue work. Each returns the call's result, or throws a Refusal.
namespace launchlab::sim::launch_calls {

uint64_t getParameterBuffer(const Caller& caller);
uint64_t launchDevice(const Caller& caller);
/// The pair that <<<>>> becomes.
uint64_t configure(const Caller& caller);
uint64_t launchConfigured(const Caller& caller);

uint64_t copy(const Caller& caller);
uint64_t copy2d(const Caller& caller);
uint64_t copy3d(const Caller& caller);
uint64_t fill(const Caller& caller);
uint64_t fill2d(const Caller& caller);
uint64_t fill3d(const Caller& caller);

}  // namespace launchlab::sim::launch_calls
