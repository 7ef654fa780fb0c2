#pragma once

// The headline and describePoint are there, since a saved sweep holds them too.
#include "core/engine/sweep/summary.h"

namespace launchlab::report {

/// What `sweep` prints: the headline, the fastest points, the failures and the best launch as code.
std::string sweepAsText(const engine::SweepResult& sweep);

}  // namespace launchlab::report
