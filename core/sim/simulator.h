#pragma once

#include <memory>

#include "core/run/job.h"

namespace launchlab {

/// A back end that interprets the kernel's PTX, under this card's limits. It reports progress and keeps the timeout
/// itself.
std::unique_ptr<Backend> makeSimulator(const Device& device, const RunOptions& options, ProgressSink report);

}  // namespace launchlab
