#include "core/engine/sweep/default_axes.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/experiment/edit.h"

namespace launchlab::engine {
namespace {

std::set<uint64_t> sizesFor(size_t axis, size_t axes, bool setsSeveralAxes) {
  if (setsSeveralAxes) return {2, 4, 8, 12, 16, 24, 32};
  if (axes == 2)
    return axis == 0 ? std::set<uint64_t>{8, 16, 32, 64, 128, 256} : std::set<uint64_t>{1, 2, 4, 8, 16, 32};
  if (axes == 3) return axis == 0 ? std::set<uint64_t>{8, 16, 32, 64} : std::set<uint64_t>{1, 2, 4, 8};
  std::set<uint64_t> wholeWarps;
  for (uint64_t threads = warpSize; threads <= 1024; threads += warpSize) wholeWarps.insert(threads);
  return wholeWarps;
}

/// Some buffer has about an element for each thread, and none a row or an element for each block.
bool hasAThreadPerElement(const experiment::Plan& plan, const LaunchConfig& config) {
  const uint64_t blocks = volume(config.grid);
  const uint64_t threads = saturatingMultiply(blocks, volume(config.block));
  bool found = false;
  for (const experiment::BufferPlan& buffer : plan.buffers) {
    const uint64_t elements = experiment::elementCount(buffer.shape);
    if (blocks > 1 && (elements == blocks || std::count(buffer.shape.begin(), buffer.shape.end(), blocks) != 0))
      return false;
    found = found || (elements <= threads && elements > threads / 2);
  }
  return found;
}

bool followsBlock(const experiment::Axes& grid) {
  for (const experiment::Formula& formula : grid)
    for (const std::string& name : formula.names())
      if (name.starts_with("block.")) return true;
  return false;
}

}  // namespace

DefaultSweep defaultSweep(const experiment::Experiment& experiment, const experiment::Plan& plan, int launch,
                          const cuda::Device& device) {
  const experiment::LaunchSpec& spec = experiment.launches.at(launch);
  const LaunchConfig& config = plan.findLaunch(launch)->config();
  const size_t axes = axesUsed(config.block);
  const std::set<std::string> problem = experiment::problemParameters(experiment);

  std::vector<std::string> names;
  std::vector<std::string> grid{spec.grid[0].text(), spec.grid[1].text(), spec.grid[2].text()};
  bool gridMustFollow = false;
  for (size_t axis = 0; axis < axes; ++axis) {
    const std::optional<experiment::Expression>& size = spec.block[axis].expression;
    const std::string parameter = size ? size->soleName().value_or("") : "";
    const bool isTunable =
        experiment::findFormula(experiment.params, parameter) != nullptr && !problem.contains(parameter);
    names.push_back(isTunable ? parameter : fmt::format("block.{}", axisNames[axis]));
    if (isTunable) continue;
    grid[axis] = fmt::format("ceil_div(({}) * {}, {})", grid[axis], config.block[axis], names.back());
    gridMustFollow = !followsBlock(spec.grid) && hasAThreadPerElement(plan, config);
  }

  DefaultSweep sweep{{.where = experiment.sweep.where}};
  if (gridMustFollow) sweep.edits.push_back(experiment::launchEdit(launch, "grid", experiment::tomlAxes(grid)));
  for (size_t axis = 0; axis < axes; ++axis) {
    const auto earlier = names.begin() + static_cast<std::ptrdiff_t>(axis);
    if (std::find(names.begin(), earlier, names[axis]) != earlier) continue;
    std::set<uint64_t> sizes = sizesFor(axis, axes, std::count(names.begin(), names.end(), names[axis]) > 1);
    if (config.block[axis] != 0) sizes.insert(config.block[axis]);
    experiment::AxisSpec& added = sweep.spec.axes.emplace_back(experiment::AxisSpec{names[axis], spec.place});
    for (const uint64_t size : sizes)
      if (size <= device.limits.block[axis])
        added.values.push_back(experiment::constantFormula(static_cast<int64_t>(size)));
  }
  if (sweep.spec.axes.size() > 1)
    sweep.spec.where.push_back({spec.place, std::nullopt,
                                experiment::Expression(fmt::format("{0} >= {1} && {0} <= {2}", joined(names, " * "),
                                                                   warpSize, device.limits.threadsPerBlock))});
  return sweep;
}

}  // namespace launchlab::engine
