#pragma once

#include "core/program/program_run.h"

namespace launchlab::program {

/// The rules' fixes know nothing of a kernel's data. For the first refused launch whose data was kept, this puts in
/// their place those of its experiment, which stay in bounds on the simulator.
void tryLaunchFixes(ProgramRun& run, const ProgramRequest& request, const engine::Control& control);

}  // namespace launchlab::program
