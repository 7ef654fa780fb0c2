#pragma once

#include "core/experiment/check/setup.h"

namespace launchlab::engine {

struct DefaultSweep {
  experiment::SweepSpec spec;
  /// Make a grid that was sized for one block follow it.
  Edits edits;
};

/// Sensible block shapes for a launch, through the parameters that set its block where it has them.
DefaultSweep defaultSweep(const experiment::Experiment& experiment, const experiment::Plan& plan, int launch,
                          const cuda::Device& device);

}  // namespace launchlab::engine
