#pragma once

#include <functional>

#include "core/engine/run/job.h"

namespace launchlab::engine {

/// Whether timing can stop, given each pass's total so far and the wall-clock time spent.
bool timedEnough(const experiment::Spread& totals, double seconds);

/// The same for one point of a sweep: a clear loser gets few samples.
bool trialTimedEnough(const Trial& trial, const experiment::Spread& totals, double seconds);

/// Calls `pass`, which gives one sample for each launch, until that is `enough`. A pass's total has each launch
/// `counts` times. Throttled passes are left out, unless there are no others.
std::vector<Timing> measure(const std::function<std::vector<TimeSample>()>& pass, const std::vector<uint64_t>& counts,
                            const std::function<bool(const experiment::Spread&, double seconds)>& enough = timedEnough);

}  // namespace launchlab::engine
