#pragma once

#include "core/engine/run/executor.h"

namespace launchlab::engine {

/// The GPUs and the compiler. With `allowCached`, an answer from since the last boot saves starting the driver.
cuda::Environment detectEnvironment(Executor& executor, bool allowCached, const Control& control = {});

/// Adds this machine's compiler.
cuda::Environment environmentWith(const cuda::GpuReport& driver);

}  // namespace launchlab::engine
