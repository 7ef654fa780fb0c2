#pragma once

#include "core/engine/run/pipeline.h"

/// An error that rests on a guess is launchlab's and not the program's. It becomes a warning, and a result with no
/// other error is partial. It rests on a guess that it is about, or on one whose other values make it go away.
namespace launchlab::engine {

/// A guess that the finding is plainly about, such as the size of the buffer that was overrun.
std::optional<experiment::Guess> guessBehind(const Finding& finding, const experiment::Experiment& experiment);

/// For the errors of the launch check. It runs nothing.
void excusePredictedErrors(Result& result, const experiment::Setup& setup, const experiment::Experiment& experiment,
                           const cuda::Program* program);

/// For all the errors of a run.
void excuseErrorsOfARun(Result& result, Pipeline& pipeline, const Candidate& candidate, Executor& executor,
                        const Control& control);

/// A check warns only of the guesses that it rests on, and a run rests on the data too.
void warnOfGuessedData(Result& result, const experiment::Experiment& experiment);

}  // namespace launchlab::engine
