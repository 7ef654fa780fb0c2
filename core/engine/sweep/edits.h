#pragma once

#include "core/engine/sweep/sweep_result.h"
#include "core/experiment/check/setup.h"

namespace launchlab::engine {

/// What an axis can be named: the launch's settings, then the parameters and defines.
std::vector<std::string> sweepableNames(const experiment::Experiment& experiment);

/// Whether it is a parameter or a define, which hides a launch setting of that name.
bool isOwnName(const experiment::Experiment& experiment, const std::string& name);
/// "block" stands for "block.x", unless the experiment has a parameter of that name.
std::string fullName(const experiment::Experiment& experiment, const std::string& name);

/// The edits, beyond the setup's own, that turn it into one point. `experiment` is the setup's. Throws an InputError.
Edits pointEdits(const experiment::Setup& setup, const experiment::Experiment& experiment, std::optional<int> launch,
                 const std::vector<SweepAxis>& axes, const std::vector<experiment::Scalar>& values);

/// The edit that sweeps `name` over what a user typed: "32, 64, 96", "32..1024:32" (in steps) or "32..1024*2" (by a
/// factor). Throws an InputError.
Edit axisEdit(const std::string& name, std::string_view typedValues);

}  // namespace launchlab::engine
