#pragma once

#include "core/experiment/check/check.h"
#include "core/experiment/check/setup.h"

namespace launchlab::experiment {

/// The check, with each fix as edits to the experiment that respect its formulas. Every fix was tried, and is offered
/// only if it cleared its finding.
Check checkExperiment(const Setup& setup, const Experiment& experiment, const Plan& plan, const cuda::Program* program);

/// The edits that turn one configuration of a launch into another. What does not change keeps its formula.
Edits editsBetween(const LaunchSpec& spec, int index, const LaunchConfig& before, const LaunchConfig& after);

}  // namespace launchlab::experiment
