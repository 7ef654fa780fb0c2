#pragma once

#include "core/engine/run/result.h"

/// What people read gives each launch and each finding once, with a count. JSON lists them all.
namespace launchlab::report {

/// Launches of one kernel with one configuration. Never empty.
using SameLaunches = std::vector<const experiment::CheckedLaunch*>;

/// In the order of each group's first launch.
std::vector<SameLaunches> groupedLaunches(const engine::Result& result);

/// The first of each set that say the same about one place, with their number added to its message.
Findings findingsOnce(const Findings& findings, const engine::Result& result);

}  // namespace launchlab::report
