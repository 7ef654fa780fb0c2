#pragma once

#include "core/engine/estimate/time_model.h"

namespace launchlab::engine::estimate {

/// The launch's time, and why. Its place among the launches and its lines' text are left for the caller.
Profile profileOf(const SampledLaunch& sampled, const LoweredKernel& kernel);

/// Of launches that differ, by their weights. The lines and the advice are those of the costliest with that bottleneck.
Profile meanOf(const std::vector<std::pair<Profile, double>>& weighted, const std::string& bottleneck);

void quoteLines(Profile& profile, const cuda::Sources& sources);

}  // namespace launchlab::engine::estimate
