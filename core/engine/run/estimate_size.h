#pragma once

#include <functional>

#include "core/experiment/check/setup.h"
#include "core/engine/run/job.h"

namespace launchlab {

/// The full size, unless the experiment has a smaller one and `estimatesInFull` fails with options that give up early.
inline ProblemSize sizeToEstimateAt(const Experiment& experiment, RunOptions options,
                                    const std::function<bool(const RunOptions&)>& estimatesInFull) {
  options.estimateOnly = options.estimateQuickly = true;
  return experiment.simulatorParams.empty() || estimatesInFull(options) ? ProblemSize::Full : ProblemSize::Simulator;
}

}  // namespace launchlab
