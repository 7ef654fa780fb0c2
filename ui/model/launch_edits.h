#pragma once

#include "core/experiment/experiment.h"

namespace launchlab {

enum class Extent : uint8_t { Block, Grid, Cluster };

/// The chosen launch as written in `experiment`; null when it has no such launch.
const experiment::LaunchSpec* specOf(const std::optional<experiment::Experiment>& experiment, int index);

/// The formulas of a launch's block, grid or cluster.
std::vector<std::string> formulasOf(const experiment::LaunchSpec& spec, Extent extent);

Edit extentEdit(int launch, Extent extent, const std::vector<std::string>& formulas);

}  // namespace launchlab
