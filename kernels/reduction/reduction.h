#pragma once

#include "core/experiment/registry.h"

namespace launchlab::reduction {

/// Reads the parameter n and the buffer values. A total beyond 32 bits wraps, as it does on a GPU.
void referenceTotal(experiment::DataContext& context, experiment::Expected& expected);

}  // namespace launchlab::reduction
