#pragma once

#include "core/cuda/device/environment.h"
#include "core/engine/run/result.h"
#include "core/experiment/sample_index.h"

namespace launchlab::report {

/// Indented, to stand under the finding.
std::string fixesAsText(const Finding& finding);

std::string resultAsText(const engine::Result& result);
std::string devicesAsText(const cuda::Environment& environment);
std::string samplesAsText(const std::vector<experiment::Sample>& samples);

}  // namespace launchlab::report
