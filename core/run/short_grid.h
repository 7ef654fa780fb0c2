#pragma once

#include "core/run/staged_run.h"

namespace launchlab {

/// After the launches: warnings for work in place that stops where a grid ends, before the size that the kernel was
/// given. Such an output holds its input rather than poison, so nothing else shows it.
Findings shortGrids(const Plan& plan, StagedRun& run, HostData& data);

}  // namespace launchlab
