#pragma once

#include "core/base/finding.h"
#include "core/cuda/device/device.h"
#include "core/experiment/plan.h"

namespace launchlab::experiment {

/// Mistakes in allocating and uploading, in the order that a program would meet them.
Findings hostFindings(const Plan& plan, const cuda::Device& device);

}  // namespace launchlab::experiment
