#pragma once

#include "core/experiment/registry.h"

namespace launchlab {

/// The generators and CPU references of the built-in samples.
experiment::Registry sampleRegistry();

}  // namespace launchlab
