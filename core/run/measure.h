#pragma once

#include <functional>

#include "core/run/job.h"

namespace launchlab {

/// Whether timing can stop, given each pass's total so far and the wall-clock time spent.
bool timedEnough(const Spread& totals, double seconds);

/// Calls `pass`, which gives one sample for each launch, until timedEnough. Throttled passes are left out, unless
/// there are no others.
std::vector<Timing> measure(const std::function<std::vector<TimeSample>()>& pass);

}  // namespace launchlab
