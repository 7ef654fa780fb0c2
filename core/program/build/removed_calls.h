#pragma once

#include "core/program/build/staged_sources.h"

namespace launchlab::program {

/// What the program uses that this nvcc's CUDA no longer has, each with its modern form. One that the build failed on
/// is an error. `architecture` is what it was built for.
Findings removedCallsIn(const StagedSources& staged, const BuiltProgram& built, const Nvcc& nvcc, int architecture);

}  // namespace launchlab::program
