#pragma once

#include "core/engine/run/staged_run.h"

namespace launchlab::engine {

/// After the launches: warnings for work in place that stops where a grid ends, before the size that the kernel was
/// given. Such an output holds its input rather than poison, so nothing else shows it.
Findings shortGrids(const experiment::Plan& plan, StagedRun& run, HostData& data);

/// A launch that has exactly one thread for each element of the output that was written; null when there is none.
const experiment::LaunchPlan* launchWithAThreadForEachWritten(const OutputReport& output, const experiment::Plan& plan);

/// " k has 512 threads for 1,000 elements: is its grid too small?"
std::string asksIfGridIsTooSmall(const experiment::LaunchPlan& launch, const OutputReport& output);

}  // namespace launchlab::engine
