#pragma once

#include "core/experiment/registry.h"

namespace launchlab::volume_sample {

// Parameters: width, height, depth.

/// A noisy ellipsoid with a dense shell, like a CT scan of a head.
void generatePhantom(experiment::DataContext& context, experiment::Array& array);

/// Reads the buffer volume.
void referenceSmoothed(experiment::DataContext& context, experiment::Expected& expected);

}  // namespace launchlab::volume_sample
