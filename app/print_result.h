#pragma once

#include "core/engine/run/result.h"

namespace launchlab {

/// Returns the exit status. As text, a result with nothing but a complaint goes to standard error.
int printResult(const engine::Result& result, bool asJson);

}  // namespace launchlab
