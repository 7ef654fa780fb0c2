#pragma once

#include <span>

#include "ui/model/sweeper.h"
#include "ui/plots/chart.h"

namespace launchlab {

/// What a sweep's plots and table draw.
struct SweepScene {
  /// The sweep shown, and then those laid over it.
  std::vector<SweepRecord> layers;
  /// The point that the controls hold.
  std::optional<size_t> loaded;
  /// Each time as a multiple of its own sweep's best.
  bool relative = false;

  [[nodiscard]] const engine::SweepResult& sweep() const { return *layers.front().result; }
  /// What to divide a layer's microseconds by.
  [[nodiscard]] double unitOf(const engine::SweepResult& layer) const;
  /// The axis for times from `least` to `most` units.
  [[nodiscard]] Axis timeAxis(double least, double most) const;
};

QColor layerColor(size_t layer);

/// Nothing when the sweep has no such axis.
std::optional<size_t> axisIndex(const engine::SweepResult& sweep, const std::string& name);

/// One axis's values in all of `layers`, ascending, as evenly spaced steps.
Axis steppedAxis(std::span<const SweepRecord> layers, const std::string& name);
qsizetype stepOf(const Axis& axis, const experiment::Scalar& value);

/// Whether `point` should stand for a group of points instead of `other`: any time beats none.
bool beats(const engine::SweepResult& sweep, size_t point, size_t other);

}  // namespace launchlab
