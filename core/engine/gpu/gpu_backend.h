#pragma once

#include <memory>

#include "core/cuda/device/device.h"
#include "core/engine/run/backend.h"

namespace launchlab {

/// Runs on a detected GPU through the driver API. One may exist at a time, on the thread that made it.
std::unique_ptr<Backend> makeGpuBackend(const Device& device);

}  // namespace launchlab
