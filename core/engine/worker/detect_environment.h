#pragma once

#include "core/engine/run/executor.h"

namespace launchlab {

/// The GPUs and the compiler. With `allowCached`, an answer from since the last boot saves starting the driver.
Environment detectEnvironment(Executor& executor, bool allowCached, const Control& control = {});

/// Adds this machine's compiler.
Environment environmentWith(const GpuReport& driver);

}  // namespace launchlab
