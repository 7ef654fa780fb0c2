#pragma once

#include "core/engine/sweep/ledger.h"

namespace launchlab::engine {

/// For a sweep with no best point: runs an example of each kind of failure, and where its error rests on a guess, makes
/// all the points of that kind partial.
void excuseFailuresOfGuesses(Ledger& ledger, PointRunner& runner, const experiment::ExperimentFile& asWritten,
                             Executor& executor, const SweepOptions& options);

}  // namespace launchlab::engine
