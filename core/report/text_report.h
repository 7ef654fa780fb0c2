#pragma once

#include "core/cuda/device/environment.h"
#include "core/engine/run/result.h"
#include "core/engine/sweep/summary.h"
#include "core/experiment/sample_index.h"

namespace launchlab::report {

/// Indented, to stand under the finding.
std::string fixesAsText(const Finding& finding);

std::string resultAsText(const engine::Result& result);
std::string devicesAsText(const cuda::Environment& environment);
std::string samplesAsText(const std::vector<experiment::Sample>& samples);

/// What `sweep` prints: the headline, the fastest points, the failures and the best launch as code.
std::string sweepAsText(const engine::SweepResult& sweep);

}  // namespace launchlab::report
