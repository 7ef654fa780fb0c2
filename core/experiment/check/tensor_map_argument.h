#pragma once

#include "core/experiment/plan.h"
#include "core/sim/bulk/tensor_map.h"

namespace launchlab::experiment {

/// The map of a whole buffer that an argument asks for, without its address. Throws an InputError that has no place if
/// the driver would refuse it.
sim::TensorMap tensorMapOf(const Argument& argument, const Plan& plan);

}  // namespace launchlab::experiment
