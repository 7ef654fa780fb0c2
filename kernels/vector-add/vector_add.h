#pragma once

#include "core/experiment/registry.h"

namespace launchlab::vector_add {

/// Reads the parameter n and the buffers a and b.
void referenceSum(experiment::DataContext& context, experiment::Expected& expected);

}  // namespace launchlab::vector_add
