#pragma once

#include "core/engine/run/single_run.h"

namespace launchlab::engine {

/// Whether a result shows that something went wrong, but not the thread and element that it began with.
bool lacksCause(const Result& result);

/// Replays a run on the simulator, and puts what that finds ahead of the run's own findings.
Result findCause(Result result, const experiment::Setup& setup, const experiment::ExperimentFile& asWritten,
                 Executor& executor, const Control& control);

}  // namespace launchlab::engine
