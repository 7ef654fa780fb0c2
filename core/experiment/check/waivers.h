#pragma once

#include "core/base/finding.h"
#include "core/experiment/plan.h"

namespace launchlab::experiment {

/// Removes the findings that a waiver names, by either of their lines, and returns them with its reason added.
Findings takeWaived(Findings& findings, const std::vector<Waiver>& waivers);

}  // namespace launchlab::experiment
