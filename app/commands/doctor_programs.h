#pragma once

#include "app/commands/doctor_checks.h"

namespace launchlab {

Checkup examineConfinement();

/// Runs a small program on the stand-in runtime, if there are compilers to build it.
Checkup examineRuntime(bool canBuild);

}  // namespace launchlab
