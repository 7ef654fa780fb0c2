#pragma once

#include "ui/views/sweep/sweep_scene.h"

namespace launchlab {

/// Every point against one axis, with a line through the best at each of its values.
Chart sweepCurve(const SweepScene& scene, const std::string& axis);

/// Every point against its occupancy.
Chart sweepOccupancy(const SweepScene& scene);

struct SweepMap {
  Chart chart;
  /// The point that each cell stands for, row by row; nothing where none was tried.
  std::vector<std::optional<size_t>> points;
};

/// The best time for each pair of values of two of the sweep's axes.
SweepMap sweepMap(const SweepScene& scene, const std::string& across, const std::string& up);

}  // namespace launchlab
