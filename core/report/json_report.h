#pragma once

#include "core/cuda/device/environment.h"
#include "core/engine/run/result.h"
#include "core/experiment/sample_index.h"

namespace launchlab::report {

/// Each is one JSON object. Their keys are a promise: add to them, but never rename or remove.
std::string resultAsJson(const engine::Result& result);
std::string devicesAsJson(const cuda::Environment& environment);
std::string samplesAsJson(const std::vector<experiment::Sample>& samples);

}  // namespace launchlab::report
