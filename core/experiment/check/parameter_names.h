#pragma once

#include "core/experiment/draft/draft.h"

namespace launchlab::experiment {

/// "x" for "const float* x". Empty when the parameter has no name, or none that stands at its end.
std::string declaredName(std::string_view declaration);

/// Of the one kernel that a launch's `kernel` can mean. Empty when there is none, or several.
std::vector<std::string> parameterNames(const std::vector<ListedKernel>& kernels, std::string_view kernel,
                                        size_t count);

}  // namespace launchlab::experiment
