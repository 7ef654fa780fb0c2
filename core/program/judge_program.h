#pragma once

#include "core/program/program_run.h"

namespace launchlab::program {

/// For a run that has an ending, on this card: its record's findings, then the program's own verdict, and their status.
engine::Result judgeProgram(const ProgramRun& run, const cuda::Device& device, bool checks,
                            const std::optional<Finding>& outputDifference = {});

/// It was not cut short by a limit, the time budget or something that launchlab lacks.
bool endedByItself(const ProgramRun& run);

}  // namespace launchlab::program
