#pragma once

#include <functional>

#include "core/cuda/device/environment.h"

namespace launchlab::cuda {

/// Starts the driver in this process, which takes a fraction of a second.
GpuReport detectGpus();

/// Needs no driver. `read` gives the value of a CUdevice_attribute, or zero.
Device deviceFromAttributes(std::string name, uint64_t memoryBytes, const std::function<int(int)>& read);

}  // namespace launchlab::cuda
