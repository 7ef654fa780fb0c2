#pragma once

#include "core/run/result.h"

namespace launchlab {

/// What a programmer without launchlab would know of a result: CUDA's answer, the output and the time.
Result symptomsOf(Result result);

}  // namespace launchlab
