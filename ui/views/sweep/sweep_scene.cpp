#include "ui/views/sweep/sweep_scene.h"

#include "ui/text.h"
#include "ui/theme.h"

namespace launchlab {
namespace {

double bestTime(const engine::SweepResult& sweep) {
  return sweep.best ? sweep.points[*sweep.best].microseconds.value_or(0) : 0;
}

/// Milliseconds only where no layer's best would become a small fraction.
bool wantsMilliseconds(const std::vector<SweepRecord>& layers) {
  return std::all_of(layers.begin(), layers.end(),
                     [](const SweepRecord& layer) { return bestTime(*layer.result) >= 2000; });
}

}  // namespace

double SweepScene::unitOf(const engine::SweepResult& layer) const {
  if (relative) return bestTime(layer) > 0 ? bestTime(layer) : 1;
  return wantsMilliseconds(layers) ? 1e3 : 1;
}

Axis SweepScene::timeAxis(double least, double most) const {
  const bool allEstimated = std::all_of(layers.begin(), layers.end(),
                                        [](const SweepRecord& layer) { return layer.result->origin.estimated; });
  const QString unit = wantsMilliseconds(layers) ? " (ms)" : " (µs)";
  Axis axis{(allEstimated ? "Estimated time" : "Time") + (relative ? " (× its best)" : unit)};
  // Otherwise a few slow points would flatten the ones that matter.
  axis.logarithmic = least > 0 && most > least * 12;
  axis.range = axis.logarithmic ? std::pair(least / 1.4, most * 2) : std::pair(0.0, most > 0 ? most * 1.22 : 1);
  return axis;
}

QColor layerColor(size_t layer) {
  const Colors palette = colors();
  const std::array overlays{palette.purple, palette.good, palette.warning, palette.muted};
  return layer == 0 ? palette.accent : overlays[(layer - 1) % overlays.size()];
}

std::optional<size_t> axisIndex(const engine::SweepResult& sweep, const std::string& name) {
  for (size_t i = 0; i < sweep.axes.size(); ++i)
    if (sweep.axes[i].name == name) return i;
  return std::nullopt;
}

Axis steppedAxis(std::span<const SweepRecord> layers, const std::string& name) {
  Axis axis{qt(name)};
  if (name.starts_with("block.")) axis.title += " (threads)";
  if (name.starts_with("grid.")) axis.title += " (blocks)";
  if (name == "shared") axis.title += " (bytes)";
  for (const SweepRecord& layer : layers)
    if (const auto index = axisIndex(*layer.result, name))
      for (const experiment::Scalar& value : layer.result->axes[*index].values)
        axis.steps << static_cast<double>(experiment::numberOf(value));
  std::sort(axis.steps.begin(), axis.steps.end());
  axis.steps.erase(std::unique(axis.steps.begin(), axis.steps.end()), axis.steps.end());
  if (axis.steps.isEmpty()) axis.steps << 0;
  axis.range = {-0.5, static_cast<double>(axis.steps.size()) - 0.5};
  return axis;
}

qsizetype stepOf(const Axis& axis, const experiment::Scalar& value) {
  return std::lower_bound(axis.steps.begin(), axis.steps.end() - 1, static_cast<double>(experiment::numberOf(value))) -
         axis.steps.begin();
}

bool beats(const engine::SweepResult& sweep, size_t point, size_t other) {
  if (sweep.best == point || sweep.best == other) return sweep.best == point;
  const std::optional<double>& time = sweep.points[point].microseconds;
  const std::optional<double>& otherTime = sweep.points[other].microseconds;
  return time && (!otherTime || *time < *otherTime);
}

}  // namespace launchlab
