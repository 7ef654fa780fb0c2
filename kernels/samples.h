#pragma once

#include "core/experiment/registry.h"

namespace launchlab {

/// The generators and CPU references of the built-in samples.
Registry sampleRegistry();

}  // namespace launchlab
