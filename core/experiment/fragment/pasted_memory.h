#pragma once

#include "core/cuda/device/device.h"
#include "core/experiment/draft/memory_call.h"
#include "core/base/finding.h"

namespace launchlab {

/// Only what holds whatever the fragment leaves out. Errors come first, and each finding once.
Findings judgeMemoryCalls(const std::vector<MemoryCall>& calls, const Device& device);

}  // namespace launchlab
