#pragma once

#include "core/experiment/check/setup.h"

namespace launchlab {

struct DefaultSweep {
  SweepSpec spec;
  /// Make a grid that was sized for one block follow it.
  Edits edits;
};

/// Sensible block shapes for a launch, through the parameters that set its block where it has them.
DefaultSweep defaultSweep(const Experiment& experiment, const Plan& plan, int launch, const Device& device);

}  // namespace launchlab
