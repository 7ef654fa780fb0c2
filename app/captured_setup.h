#pragma once

#include "app/arguments.h"
#include "core/program/capture/captured_experiment.h"

namespace launchlab {

/// The launch of a whole program that the arguments choose.
struct ChosenCapture {
  program::CapturedExperiment experiment;
  /// Its place among the program's launches, and its kernel.
  int launch = 0;
  std::string kernel;
  /// Those of --set that are left for the experiment, since the program was built with the others.
  std::vector<std::string> assignments;
};

/// Runs the program, where the command is one that may. Nothing when a draft is to be used instead, and standard error
/// then says why if that is not plain. Throws an InputError for a --launch that it does not have.
std::optional<ChosenCapture> captureFrom(const Arguments& arguments, const cuda::Environment& environment,
                                         const std::stop_token& stop);

}  // namespace launchlab
