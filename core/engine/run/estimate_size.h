#pragma once

#include <functional>

#include "core/engine/run/job.h"
#include "core/experiment/check/setup.h"

namespace launchlab {

/// The full size, unless the experiment has a smaller one and `estimatesInFull` fails with options that give up early.
inline ProblemSize sizeToEstimateAt(const Experiment& experiment, RunOptions options,
                                    const std::function<bool(const RunOptions&)>& estimatesInFull) {
  options.mode = EstimateOnly{.quickly = true};
  return experiment.simulatorParams.empty() || estimatesInFull(options) ? ProblemSize::Full : ProblemSize::Simulator;
}

}  // namespace launchlab
