#pragma once

#include <string>
#include <string_view>

#include "core/experiment/draft/fragment.h"

namespace launchlab::experiment {

/// The Numba, CuPy and PyCUDA launches in tidied text, as C++ launches with their variables written out. What cannot be
/// known stays a name: `a.shape[0]` becomes a_shape_0, and `len(a)` len_a. Empty when there are none.
std::string pythonLaunchesAsCpp(std::string_view text, const GivenValues& given);

}  // namespace launchlab::experiment
