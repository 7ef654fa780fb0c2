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

struct ProgramCapture {
  /// Nothing when a draft is to be used instead.
  std::optional<ChosenCapture> chosen;
  /// Of the whole program, where it was run.
  engine::Result verdict;
};

/// Runs the program, where the command is one that may. Standard error says why no launch was chosen, if that is not
/// plain. Throws an InputError for a --launch that it does not have.
ProgramCapture captureFrom(const Arguments& arguments, const cuda::Environment& environment,
                           const std::stop_token& stop);

/// Adds what the program did wrong to the result of its launch, or of its draft.
void countProgramsFailure(engine::Result& result, const ProgramCapture& capture, const Arguments& arguments);

}  // namespace launchlab
