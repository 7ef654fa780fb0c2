#pragma once

#include "core/run/executor.h"
#include "core/run/result.h"

namespace launchlab {

/// Whether the device would be asked for the same work.
bool sameWork(const Variant& a, const Variant& b);

/// Reads the data files that its plans name, unless `known` has them.
void attachDataFiles(Job& job, DataFiles& known);

/// Executes the job, and turns `result` from its prediction into what happened. A timeout is a result, and so is a
/// baseline that fails; a stop is still an Interrupted.
void dispatch(Job job, Result& result, Executor& executor, const Control& control);

}  // namespace launchlab
