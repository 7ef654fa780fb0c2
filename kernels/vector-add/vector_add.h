#pragma once

#include "core/experiment/registry.h"

namespace launchlab::vector_add {

/// Reads the parameter n and the buffers a and b.
void referenceSum(DataContext& context, Expected& expected);

}  // namespace launchlab::vector_add
