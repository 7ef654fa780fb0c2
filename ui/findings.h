#pragma once

#include "core/engine/run/result.h"
#include "ui/theme.h"

namespace launchlab {

Mark markOf(Severity severity);
/// The green tick is for agreement with an independent reference alone.
Mark markOf(const engine::Result& result);
Mark markOf(const engine::OutputReport& output);

/// A line for each: its place, and the code before and after.
QString describeEdits(const SourceEdits& edits);

/// Leaves out a finding that only repeats another: an axis of the block that is over the very limit that its threads
/// are over.
Findings withoutRepeats(const Findings& findings);

}  // namespace launchlab
