#pragma once

#include <memory>

#include "core/cuda/device/device.h"
#include "core/engine/run/backend.h"

namespace launchlab::engine {

/// Runs on a detected GPU through the driver API. One may exist at a time, on the thread that made it.
std::unique_ptr<Backend> makeGpuBackend(const cuda::Device& device);

}  // namespace launchlab::engine
