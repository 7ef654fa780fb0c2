#pragma once

#include "core/base/finding.h"
#include "core/program/watch/trace.h"

namespace launchlab::program {

/// The cause of an incident with a copy, an allocation or a free. Nothing when no rule explains it.
std::optional<Finding> memoryFinding(const Trace& trace, const Incident& incident);

}  // namespace launchlab::program
