#include "core/experiment/check/grid_coverage.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/base/units.h"
#include "core/experiment/edit.h"

namespace launchlab::experiment {
namespace {

/// False for a division that is exact, beside a buffer that is a little larger, as with a halo.
bool leavesARemainder(Experiment experiment, const Plan& plan, const LaunchPlan& launch, size_t axis,
                      const std::string& roundedUp, const cuda::Device& device) {
  for (auto& [name, formula] : experiment.params)
    if (plan.parameters.contains(name)) formula = {formula.place, plan.parameters.at(name)};
  experiment.launches[launch.index].grid[axis] = {.expression = Expression(roundedUp)};
  return resolve(experiment, device).findLaunch(launch.index)->config().grid != launch.config().grid;
}

}  // namespace

bool readsRegister(const cuda::Program& program, const std::string& kernel, std::string_view special) {
  const std::string_view ptx = program.ptx;
  if (ptx.empty() && !program.cubin.empty()) return true;
  const auto known = program.kernels.find(kernel);
  for (size_t use = ptx.find(special); use != notFound; use = ptx.find(special, use + 1)) {
    // A use in a function may be any kernel's.
    const size_t entry = ptx.rfind(".entry ", use);
    const size_t function = ptx.rfind(".func ", use);
    if (known == program.kernels.end() || entry == notFound || (function != notFound && function > entry)) return true;
    const std::string_view name = ptx.substr(entry + 7, ptx.find('(', entry) - entry - 7);
    if (trimmed(name) == known->second.symbol) return true;
  }
  return false;
}

bool coversOnlyTheSmaller(const Plan& full, const Plan& smaller, const cuda::Program& program) {
  return std::ranges::any_of(full.launches, [&](const LaunchPlan& launch) {
    const LaunchPlan* small = smaller.findLaunch(launch.index);
    if (small == nullptr || readsGridSize(program, launch.kernel)) return false;
    return std::ranges::any_of(launch.buffers(), [&](const std::string& name) {
      return elementCount(smaller.findBuffer(name)->shape) <= threadsInAll(*small) &&
             elementCount(full.findBuffer(name)->shape) > threadsInAll(launch);
    });
  });
}

Findings gridsRoundedDown(const Experiment& experiment, const Plan& plan, const cuda::Program& program,
                          const cuda::Device& device) {
  Findings findings;
  for (const LaunchPlan& launch : plan.launches) {
    if (readsGridSize(program, launch.kernel)) continue;
    const LaunchConfig& config = launch.config();
    const Axes& written = experiment.launches[launch.index].grid;
    std::vector<uint64_t> sizes;
    for (const Argument& argument : launch.steps.front().arguments)
      if (const auto* number = std::get_if<int64_t>(&argument.value)) sizes.push_back(*number);
    for (const std::string& name : launch.buffers()) {
      const Shape& shape = plan.findBuffer(name)->shape;
      sizes.insert(sizes.end(), shape.begin(), shape.end());
    }
    std::vector<std::string> texts{written[0].text(), written[1].text(), written[2].text()};
    std::string message;
    for (size_t axis = 0; axis < 3; ++axis) {
      const uint64_t threads = saturatingMultiply(config.grid[axis], config.block[axis]);
      const std::optional<std::string> better =
          written[axis].expression ? written[axis].expression->roundedUp() : std::nullopt;
      const bool isPadded = texts[axis].find_first_of("+-") != std::string::npos;
      const auto size = std::ranges::find_if(
          sizes, [&](uint64_t candidate) { return candidate > threads && candidate - threads < config.block[axis]; });
      if (!better || isPadded || threads == 0 || size == sizes.end() ||
          !leavesARemainder(experiment, plan, launch, axis, *better, device))
        continue;
      if (message.empty())
        message =
            fmt::format("grid.{} is {}, which rounds down: {} for a size of {}. CUDA says nothing about the rest.",
                        axisNames[axis], texts[axis], counted(threads, "thread"), withCommas(*size));
      texts[axis] = *better;
    }
    if (message.empty()) continue;
    findings.push_back({.kind = FindingKind::GridRoundedDown,
                        .severity = Severity::Warning,
                        .message = message,
                        .fixes = {{"Round the grid up",
                                   "blocks = (n + threads - 1) / threads;",
                                   {launchEdit(launch.index, "grid", tomlAxes(texts))}}},
                        .launch = launch.index});
  }
  return findings;
}

}  // namespace launchlab::experiment
