#pragma once

#include "core/program/program_run.h"

namespace launchlab::program {

/// For each of the run's steps, the first of its errors and warnings that is about that call; null where none is.
std::vector<const Finding*> findingsBySteps(const ProgramRun& run);

}  // namespace launchlab::program
