#pragma once

#include "core/cuda/compile/request.h"
#include "core/cuda/launch/launch.h"
#include "core/experiment/experiment.h"

// A launch whose code is unknown makes an experiment with no source. Its [recorded] table says what the kernel needs.
namespace launchlab::experiment {

class TomlField;

inline constexpr const char* nothingToRun =
    "A trace holds what a kernel needs, but not its code or data, so there is nothing to run. Change your program and "
    "watch it again, or open its .cu file.";

std::string recordedExperimentText(const cuda::Launch& launch, const std::string& card);
cuda::KernelFacts readRecorded(const TomlField& table);

/// Such experiments once named a source of nothing but comments, and users' copies still do. Nothing for any other.
std::optional<cuda::KernelFacts> recordedInComments(const std::filesystem::path& source);

/// What takes the place of compiling. Nothing for an experiment that has code.
std::optional<cuda::Program> recordedProgram(const Experiment& experiment, const cuda::CompileRequest& request);

}  // namespace launchlab::experiment
