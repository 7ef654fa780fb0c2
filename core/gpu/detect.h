#pragma once

#include "core/device/environment.h"

namespace launchlab {

/// Starts the driver in this process, which takes a fraction of a second.
GpuReport detectGpus();

}  // namespace launchlab
