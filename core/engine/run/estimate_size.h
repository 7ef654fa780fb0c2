#pragma once

#include <functional>

#include "core/engine/run/job.h"
#include "core/experiment/check/setup.h"

namespace launchlab::engine {

/// The full size, unless the experiment has a smaller one and `estimatesInFull` fails with options that give up early.
inline experiment::ProblemSize sizeToEstimateAt(const experiment::Experiment& experiment, RunOptions options,
                                                const std::function<bool(const RunOptions&)>& estimatesInFull) {
  options.mode = EstimateOnly{.quickly = true};
  return experiment.simulatorParams.empty() || estimatesInFull(options) ? experiment::ProblemSize::Full
                                                                        : experiment::ProblemSize::Simulator;
}

}  // namespace launchlab::engine
