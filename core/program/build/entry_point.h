#pragma once

#include <string>

#include "core/cuda/source/preprocessor.h"

namespace launchlab::program {

/// Whether the unit gives a body to a host function of this name, outside any namespace or class.
bool definesGlobalFunction(const cuda::source::Unit& unit, std::string_view name);

/// A `main` that calls Windows's `wmain`, to follow that in its file.
std::string mainForWmain();

}  // namespace launchlab::program
