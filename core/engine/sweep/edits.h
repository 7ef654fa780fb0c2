#pragma once

#include "core/engine/sweep/sweep_result.h"
#include "core/experiment/check/setup.h"

namespace launchlab::engine {

/// The edits, beyond the setup's own, that turn it into one point. Throws an InputError.
Edits pointEdits(const experiment::Setup& setup, std::optional<int> launch, const std::vector<SweepAxis>& axes,
                 const std::vector<experiment::Scalar>& values);
/// The same for a caller with many points, which has parsed the setup's experiment once.
Edits pointEdits(const experiment::Setup& setup, const experiment::Experiment& experiment, std::optional<int> launch,
                 const std::vector<SweepAxis>& axes, const std::vector<experiment::Scalar>& values);

/// The edit that sweeps `name` over what a user typed: "32, 64, 96", "32..1024:32" (in steps) or "32..1024*2" (by a
/// factor). Throws an InputError.
Edit axisEdit(const std::string& name, std::string_view typedValues);

}  // namespace launchlab::engine
