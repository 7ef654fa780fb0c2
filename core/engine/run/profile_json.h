#pragma once

#include "core/base/json_input.h"
#include "core/base/json_output.h"
#include "core/engine/run/profile.h"

namespace launchlab::engine {

/// The `why` of a launch or a sweep's point. Rates are over the measured time, or without one the model's own.
Json profileAsJson(const Profile& profile, std::optional<double> measuredMicroseconds);
Profile readProfile(const JsonValue& json);

}  // namespace launchlab::engine
