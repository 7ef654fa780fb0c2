#pragma once

#include "core/experiment/registry.h"

namespace launchlab::transpose {

/// Reads the parameters width and height and the buffer in.
void referenceTransposed(experiment::DataContext& context, experiment::Expected& expected);

}  // namespace launchlab::transpose
