#pragma once

#include "core/experiment/registry.h"

namespace launchlab::matmul {

/// Reads the parameter n and the buffers a and b. Sums in doubles.
void referenceProduct(experiment::DataContext& context, experiment::Expected& expected);

}  // namespace launchlab::matmul
