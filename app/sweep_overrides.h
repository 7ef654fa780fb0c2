#pragma once

#include "app/arguments.h"
#include "core/experiment/check/setup.h"

namespace launchlab {

/// --over replaces the file's axes, a flag that sets an axis pins it, and launch flags reach every swept variant.
void applySweepFlags(const Arguments& arguments, experiment::Setup& setup);

}  // namespace launchlab
