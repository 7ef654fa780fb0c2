#pragma once

#include "core/base/finding.h"
#include "core/cuda/launch/occupancy.h"

namespace launchlab::cuda {

/// Changes to the launch's numbers that clear this kind of finding and break no other rule, likeliest first.
std::vector<Fix> launchFixes(const LaunchOnCard& launch, const std::string& kernel, FindingKind kind);

/// Broken rules; or advice, when none is an error.
Findings judgeLaunch(const LaunchOnCard& launch, int runtime = 13);

/// Whether `after` is free of `kind`, and of any error that `before` did not have.
bool clears(FindingKind kind, const Findings& before, const Findings& after);

}  // namespace launchlab::cuda
