#include "core/engine/sweep/idle_axes.h"

#include <fmt/ranges.h>

namespace launchlab::engine {
namespace {

void describeArguments(std::string& text, const std::vector<experiment::Argument>& arguments) {
  for (const experiment::Argument& argument : arguments) {
    text += argument.buffer + experiment::formatScalar(argument.value) + ",";
    describeArguments(text, argument.fields);
  }
}

bool isIdle(const SweepResult& sweep, const std::vector<size_t>& work, size_t axis) {
  std::map<std::vector<experiment::Scalar>, size_t> byOtherValues;
  bool wasVaried = false;
  for (size_t index = 0; index < work.size(); ++index) {
    if (work[index] == 0) continue;
    std::vector<experiment::Scalar> others = sweep.points[index].values;
    others[axis] = {};
    const auto [earlier, isNew] = byOtherValues.try_emplace(std::move(others), work[index]);
    if (earlier->second != work[index]) return false;
    wasVaried = wasVaried || !isNew;
  }
  return wasVaried;
}

}  // namespace

size_t fingerprintOfWork(const experiment::Plan& plan, const cuda::Program* program) {
  std::string text = program != nullptr ? std::to_string(std::hash<std::string>{}(program->ptx)) : "";
  for (const experiment::BufferPlan& buffer : plan.buffers)
    text += fmt::format("{} {} {};", buffer.shape, buffer.copyBytes, experiment::formatScalar(buffer.init.low));
  for (const experiment::LaunchPlan& launch : plan.launches) {
    text += launch.kernel;
    if (program != nullptr) text += std::to_string(program->kernels.at(launch.kernel).facts.registers);
    for (const experiment::Step& step : launch.steps) {
      const LaunchConfig& config = step.config;
      text +=
          fmt::format("{} {} {} {} {} {} {} {};", config.grid, config.block, config.shared, config.optIn,
                      config.carveout.value_or(-1), config.cluster.value_or(Dim3{}), config.cooperative, step.repeat);
      describeArguments(text, step.arguments);
    }
  }
  return std::hash<std::string>{}(text) | 1;
}

std::vector<std::string> idleAxes(const SweepResult& sweep, const std::vector<size_t>& work) {
  std::vector<std::string> names;
  for (size_t axis = 0; axis < sweep.axes.size(); ++axis)
    if (sweep.axes[axis].values.size() > 1 && isIdle(sweep, work, axis)) names.push_back(sweep.axes[axis].name);
  return names;
}

}  // namespace launchlab::engine
