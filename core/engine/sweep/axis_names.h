#pragma once

#include "core/experiment/experiment.h"

namespace launchlab::engine {

/// What an axis can be named: the launch's settings, then the parameters and defines.
std::vector<std::string> sweepableNames(const experiment::Experiment& experiment);

/// Such as "block.x" or "shared".
bool isLaunchSetting(const std::string& name);
/// Whether it is a parameter or a define, which hides a launch setting of that name.
bool isOwnName(const experiment::Experiment& experiment, const std::string& name);
/// "block" stands for "block.x", unless the experiment has a parameter of that name.
std::string fullName(const experiment::Experiment& experiment, const std::string& name);

}  // namespace launchlab::engine
