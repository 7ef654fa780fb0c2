#pragma once

#include "core/launch/finding.h"
#include "ui/theme.h"

namespace launchlab {

Mark markOf(Severity severity);

/// Leaves out a finding that only repeats another: an axis of the block that is over the very limit that its threads
/// are over.
Findings withoutRepeats(const Findings& findings);

}  // namespace launchlab
