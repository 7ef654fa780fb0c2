#pragma once

#include "core/engine/run/result.h"

/// What people read gives each launch and each finding once, with a count. JSON lists them all.
namespace launchlab {

/// Launches of one kernel with one configuration. Never empty.
using SameLaunches = std::vector<const CheckedLaunch*>;

/// In the order of each group's first launch.
std::vector<SameLaunches> groupedLaunches(const Result& result);

/// The first of each set that say the same about one place, with their number added to its message.
Findings findingsOnce(const Findings& findings, const Result& result);

}  // namespace launchlab
