#pragma once

#include "core/cuda/device/environment.h"
#include "core/engine/run/result.h"
#include "core/experiment/sample_index.h"

namespace launchlab {

/// Indented, to stand under the finding.
std::string fixesAsText(const Finding& finding);

std::string resultAsText(const Result& result);
std::string devicesAsText(const Environment& environment);
std::string samplesAsText(const std::vector<Sample>& samples);

}  // namespace launchlab
