#pragma once

#include "core/engine/run/single_run.h"

namespace launchlab {

/// Whether a result shows that something went wrong, but not the thread and element that it began with.
bool lacksCause(const Result& result);

/// Replays a run on the simulator, and puts what that finds ahead of the run's own findings.
Result findCause(Result result, const Setup& setup, const ExperimentFile& asWritten, Executor& executor,
                 const Control& control);

}  // namespace launchlab
