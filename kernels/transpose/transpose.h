#pragma once

#include "core/experiment/registry.h"

namespace launchlab::transpose {

/// Reads the parameters width and height and the buffer in.
void referenceTransposed(DataContext& context, Expected& expected);

}  // namespace launchlab::transpose
