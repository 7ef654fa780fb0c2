#pragma once

#include "core/base/finding.h"
#include "core/experiment/resolve.h"

namespace launchlab::experiment {

/// "n", "the grid of launch 1", "the contents of x"
std::string describeGuess(const Guess& guess, const Experiment& experiment);

/// The warning that every result of an experiment with guesses carries. Data counts only where kernels run.
std::optional<Finding> guessWarning(const Experiment& experiment, bool kernelsRun = true);

inline bool isOfData(const Guess& guess) { return guess.key.starts_with("symbols.") || guess.key.ends_with(".init"); }

/// A smaller size that launchlab chose says nothing about the program, and a result names its size anyway.
inline bool isOfSimulatorSize(const Guess& guess) { return guess.key.starts_with("simulator."); }

}  // namespace launchlab::experiment
