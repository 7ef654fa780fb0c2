#pragma once

#include "app/arguments.h"
#include "core/launch/setup.h"

namespace launchlab {

/// The experiment that the arguments name, with their changes as edits.
Setup setupFrom(const Arguments& arguments, const Environment& environment);

Edits launchEdits(const LaunchFlags& flags, int index);

int runtimeFrom(const Arguments& arguments, const Environment& environment);

}  // namespace launchlab
