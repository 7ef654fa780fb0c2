#include "core/engine/run/coverage_probe.h"

#include <algorithm>
#include <utility>

#include "core/engine/run/isolation.h"
#include "core/experiment/check/grid_coverage.h"

namespace launchlab::engine {
namespace {

/// The most threads that a covering grid may have for each element of the largest buffer.
constexpr uint64_t mostThreadsPerElement = 16;

Dim3 gridFor(const LaunchConfig& config, uint64_t size) {
  Dim3 grid = config.grid;
  for (size_t axis = 0; axis < std::max(axesUsed(config.grid), axesUsed(config.block)); ++axis)
    grid[axis] = std::max(grid[axis], ceilDiv(size, config.block[axis]));
  return grid;
}

/// The largest whole number among the arguments that a larger grid of a sensible size would cover; zero when none is.
uint64_t uncoveredSize(const experiment::Plan& plan, const experiment::LaunchPlan& launch) {
  const LaunchConfig& config = launch.config();
  uint64_t elements = 0;
  for (const std::string& name : launch.buffers())
    elements = std::max(elements, experiment::elementCount(plan.findBuffer(name)->shape));
  uint64_t largest = 0;
  for (const experiment::Argument& argument : launch.steps.front().arguments) {
    const auto* number = std::get_if<int64_t>(&argument.value);
    if (argument.kind != experiment::Argument::Kind::Value || number == nullptr || *number < 1 ||
        std::cmp_greater(*number, elements))
      continue;
    const Dim3 grid = gridFor(config, *number);
    if (grid != config.grid &&
        volume(grid) <= ceilDiv(saturatingMultiply(elements, mostThreadsPerElement), volume(config.block)))
      largest = std::max<uint64_t>(largest, *number);
  }
  return largest;
}

/// The plan up to its main launch, without the copies of that which nothing else needs. Nothing when a different launch
/// shares an output with it, since that one may do the rest.
std::optional<experiment::Plan> aloneInItsWork(const Variant& variant) {
  experiment::Plan plan = variant.plan;
  const experiment::LaunchPlan main = *plan.findLaunch(plan.mainLaunch);
  if (plan.launches.size() > 1) {
    const BufferUse use(plan, variant.program.value());
    const auto continuesIt = [&](const experiment::LaunchPlan& other) {
      return !isSameCall(other, main) && (other.index > main.index || other.kernel == main.kernel) &&
             std::ranges::any_of(main.buffers(), [&](const std::string& name) {
               return use.of(main, name).writes && use.of(other, name).writes;
             });
    };
    if (std::ranges::any_of(plan.launches, continuesIt)) return std::nullopt;
    const std::optional<Isolation> pass = withoutTwins(plan, use, main);
    std::erase_if(plan.launches, [&](const experiment::LaunchPlan& other) {
      return other.index > main.index || (pass && pass->skipped.contains(other.index));
    });
  }
  plan.launches.back().steps[0].repeat = 1;
  for (experiment::BufferPlan& buffer : plan.buffers) buffer.expect = {};
  return plan;
}

/// Whether the main launch has fewer threads along an axis than a number that it is given.
bool mayHaveAShortGrid(const Candidate& candidate) {
  const Variant& variant = candidate.toRun();
  const experiment::LaunchPlan& launch = *variant.plan.findLaunch(variant.plan.mainLaunch);
  const auto isOfItsGrid = [&](const experiment::Guess& guess) {
    return guess.key == "launch." + std::to_string(launch.index) + ".grid";
  };
  const auto remembers = [](const experiment::BufferPlan& buffer) {
    return buffer.init.kind == experiment::Init::Kind::Previous;
  };
  return launch.steps.size() == 1 && !launch.config().cooperative && !launch.config().cluster &&
         uncoveredSize(variant.plan, launch) != 0 &&
         !experiment::readsGridSize(variant.program.value(), launch.kernel) &&
         std::ranges::none_of(candidate.experiment->guesses, isOfItsGrid) &&
         std::ranges::none_of(variant.plan.buffers, remembers);
}

}  // namespace

std::optional<ShortGrid> probeCoverage(Pipeline& pipeline, const Candidate& candidate, double timeoutSeconds,
                                       Executor& executor, const Control& control) {
  std::optional<experiment::Plan> plan =
      mayHaveAShortGrid(candidate) ? aloneInItsWork(candidate.toRun()) : std::nullopt;
  if (!plan) return std::nullopt;
  const experiment::LaunchPlan launch = plan->launches.back();
  const uint64_t size = uncoveredSize(*plan, launch);
  Candidate trial{
      candidate.edits, candidate.experiment, {candidate.toRun().request, std::move(*plan), candidate.toRun().program}};
  using Outputs = std::map<std::string, std::string>;
  const auto outputsWith = [&](const Dim3& grid) -> std::optional<Outputs> {
    trial.full.plan.launches.back().steps[0].config.grid = grid;
    Result result = pipeline.predict(trial);
    if (result.status != Status::Ok) return std::nullopt;
    if (grid != launch.config().grid) {
      const SpotCheck check = pipeline.spotCheck(trial, SpotEffort::Glance, executor, control);
      if (check.checks == Checks::None || hasError(check.findings)) return std::nullopt;
    }
    const RunOptions options{.timed = false, .checks = false, .keepOutputs = true, .timeoutSeconds = timeoutSeconds};
    pipeline.execute(trial, pipeline.setup().device, options, result, executor, control);
    return result.status == Status::Ok ? std::optional(std::move(result.execution.keptOutputs)) : std::nullopt;
  };

  const Dim3 covering = gridFor(launch.config(), size);
  const std::optional<Outputs> more = outputsWith(covering);
  const std::optional<Outputs> asItIs = more ? outputsWith(launch.config().grid) : std::nullopt;
  if (!asItIs || asItIs == more) return std::nullopt;
  if (outputsWith(gridFor(launch.config(), size + std::ranges::max(launch.config().block))) != more)
    return std::nullopt;
  return ShortGrid{launch.index, covering, size, std::ranges::mismatch(*asItIs, *more).in1->first};
}

}  // namespace launchlab::engine
