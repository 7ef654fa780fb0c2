#pragma once

#include "core/experiment/registry.h"

namespace launchlab::matmul {

/// Reads the parameter n and the buffers a and b. Sums in doubles.
void referenceProduct(DataContext& context, Expected& expected);

}  // namespace launchlab::matmul
