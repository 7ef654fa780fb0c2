#pragma once

#include "app/arguments.h"
#include "core/program/program_run.h"

namespace launchlab {

/// Whether a flag is given that only an experiment can follow.
bool isAboutALaunch(const Arguments& arguments);
/// Whether `run` is asked for a program as it is written, and not for an experiment on one of its launches.
bool asksForWholeProgram(const Arguments& arguments);

/// With the verdict on its draft, where the run told nothing of its kernels.
program::ProgramRun runOrDraft(const program::ProgramRequest& request, const Arguments& arguments,
                               const cuda::Environment& environment, const std::stop_token& stop);

/// The GPUs, unless only the simulator is wanted.
cuda::Environment environmentForPrograms(const Arguments& arguments);

/// Each returns the exit status.
int runProgramCommand(const Arguments& arguments);
int runEachCommand(const Arguments& arguments);
int watchSimulatedCommand(const Arguments& arguments);

}  // namespace launchlab
