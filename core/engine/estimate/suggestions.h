#pragma once

#include "core/engine/estimate/time_model.h"

namespace launchlab::engine::estimate {

/// Asks the model what each known kind of change would leave of the time. Nothing when none gains enough to matter.
std::optional<Suggestion> bestChange(const SampledLaunch& sampled, const LoweredKernel& kernel);

}  // namespace launchlab::engine::estimate
