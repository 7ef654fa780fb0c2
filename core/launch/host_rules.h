#pragma once

#include "core/device/device.h"
#include "core/launch/finding.h"

namespace launchlab {

/// Mistakes in allocating and uploading, in the order that a program would meet them.
Findings hostFindings(const Plan& plan, const Device& device);

}  // namespace launchlab
