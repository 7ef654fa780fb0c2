#pragma once

#include "core/launch/setup.h"
#include "core/run/executor.h"
#include "core/run/result.h"

namespace launchlab {

/// Resolves, compiles and checks. Never throws: a problem is the result's status.
Result checkSetup(const Setup& setup, Executor& executor, const Control& control);

/// The same, and then runs it. `asWritten` is the file whose outputs `expect = "baseline"` means.
Result runSetup(const Setup& setup, const ExperimentFile& asWritten, const RunOptions& options, Executor& executor,
                const Control& control);

/// The check of an experiment whose program is at hand, or failed to compile. Null means not compiled yet.
Result judgeCompiled(const Setup& setup, const Experiment& experiment, const Plan& plan, const Program* program);

}  // namespace launchlab
