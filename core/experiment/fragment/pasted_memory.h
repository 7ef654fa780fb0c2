#pragma once

#include "core/base/finding.h"
#include "core/cuda/device/device.h"
#include "core/experiment/draft/fragment.h"

namespace launchlab::experiment {

/// Only what holds whatever the fragment leaves out. Errors come first, and each finding once.
Findings judgeMemoryCalls(const std::vector<MemoryCall>& calls, const cuda::Device& device);

}  // namespace launchlab::experiment
