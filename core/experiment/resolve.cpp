#include "core/experiment/resolve.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/units.h"
#include "core/experiment/contents.h"
#include "core/experiment/scope.h"

namespace launchlab::experiment {
namespace {

constexpr uint64_t mostDistinctIterations = 100'000;
constexpr uint64_t mostDistinctIterationsInAll = 1'000'000;

/// Checks the names in `each`. One that is a float parameter alone becomes a constant.
void resolveInit(Init& init, const Plan& plan, Scope& scope) {
  for (Init& field : init.fields) resolveInit(field, plan, scope);
  if (init.kind != Init::Kind::Each) return;
  for (const std::string& name : parametersOf(init)) {
    const Scalar value = scope.valueOf(name);
    if (!plan.parameters.contains(name)) throw InputError(fmt::format("make '{}' a parameter to use it here.", name));
    if (std::holds_alternative<int64_t>(value)) continue;
    if (Expression(init.source).soleName())
      init = {
          .kind = Init::Kind::Constant, .low = std::get<double>(value) * init.scale.value_or(1), .field = init.field};
    else if (!wholeNumber(value))
      throw InputError(fmt::format("'{}' is a float, and expressions work on integers. 'scale' takes a float.", name));
  }
}

BufferPlan resolveBuffer(const BufferSpec& spec, const Plan& plan, Scope& scope) {
  BufferPlan buffer = spec.fixed;
  for (const Formula& extent : spec.shape) buffer.shape.push_back(scope.size(extent));
  buffer.hostBytes = spec.hostBytes ? scope.size(*spec.hostBytes) : buffer.bytes();
  buffer.copyBytes = spec.copyBytes ? scope.size(*spec.copyBytes) : buffer.bytes();
  const auto complete = [&](Init& init) {
    resolveInit(init, plan, scope);
    requireCount(init, buffer.type, buffer.shape);
  };
  withPlace(buffer.place + ".init", [&] { complete(buffer.init); });
  withPlace(buffer.place + ".expect", [&] { complete(buffer.expect.values); });
  return buffer;
}

std::string resolveKernelName(const LaunchSpec& spec, Scope& scope) {
  std::string name = spec.kernel;
  for (size_t open = name.find('{'); open != std::string::npos; open = name.find('{')) {
    const size_t close = name.find('}', open);
    if (close == std::string::npos) throw InputError(fmt::format("{}.kernel: '{{' is never closed.", spec.place));
    Formula formula{spec.place + ".kernel"};
    withPlace(fmt::format("{}: in \"{}\"", formula.place, spec.kernel),
              [&] { formula.expression = Expression(name.substr(open + 1, close - open - 1)); });
    name.replace(open, close - open + 1, std::to_string(scope.integer(formula)));
  }
  return name;
}

Argument resolveArgument(const ArgumentSpec& spec, Scope& scope) {
  Argument argument{spec.kind,
                    spec.kind == Argument::Kind::Buffer ? scope.integer(spec.value) : scope.scalar(spec.value),
                    spec.buffer,
                    {},
                    spec.bytes};
  for (const ArgumentSpec& field : spec.fields) argument.fields.push_back(resolveArgument(field, scope));
  return argument;
}

Dim3 resolveAxes(const Axes& axes, Scope& scope) {
  return {scope.size(axes[0]), scope.size(axes[1]), scope.size(axes[2])};
}

Step resolveStep(const LaunchSpec& spec, Scope& scope) {
  Step step;
  step.config.block = resolveAxes(spec.block, scope);
  // A formula such as ceil_div(n, block.x) has no value for an empty block, which is a finding, not a bad file.
  for (size_t axis = 0; axis < 3; ++axis)
    if (step.config.block[axis] == 0) scope.set(fmt::format("block.{}", axisNames[axis]), int64_t{1});
  step.config.grid = resolveAxes(spec.grid, scope);
  step.config.shared = scope.size(spec.shared);
  step.config.optIn = scope.integer(spec.optIn) != 0;
  step.config.cooperative = scope.integer(spec.cooperative) != 0;
  step.config.nonPortableCluster = scope.integer(spec.nonPortableCluster) != 0;
  if (spec.cluster) step.config.cluster = resolveAxes(*spec.cluster, scope);
  if (const int64_t percent = spec.carveout ? scope.integer(*spec.carveout) : -1; percent != -1) {
    if (percent < 0 || percent > 100)
      throw InputError(fmt::format("{}: {} is not a percentage from 0 to 100.", spec.carveout->place, percent));
    step.config.carveout = static_cast<int>(percent);
  }
  for (const ArgumentSpec& argument : spec.arguments) step.arguments.push_back(resolveArgument(argument, scope));
  return step;
}

bool usesIteration(const Formula& formula) {
  const std::vector<std::string> names = formula.names();
  return std::count(names.begin(), names.end(), "iteration") != 0;
}

bool usesIteration(const ArgumentSpec& argument) {
  return usesIteration(argument.value) ||
         std::ranges::any_of(argument.fields, [](const ArgumentSpec& field) { return usesIteration(field); });
}

bool usesIteration(const LaunchSpec& spec) {
  const auto any = [](const auto& items) {
    return std::ranges::any_of(items, [](const auto& item) { return usesIteration(item); });
  };
  return any(spec.grid) || any(spec.block) || (spec.cluster && any(*spec.cluster)) || any(spec.arguments) ||
         usesIteration(spec.shared) || usesIteration(spec.when) || usesIteration(spec.optIn) ||
         usesIteration(spec.cooperative) || usesIteration(spec.nonPortableCluster) ||
         (spec.carveout && usesIteration(*spec.carveout));
}

std::vector<Step> resolveSteps(const LaunchSpec& spec, Scope& fileScope) {
  const uint64_t repeat = fileScope.size(spec.repeat);
  const bool varies = usesIteration(spec);
  std::vector<Step> steps;
  Scope scope = fileScope;
  for (uint64_t iteration = 0; iteration < (varies ? repeat : std::min<uint64_t>(repeat, 1)); ++iteration) {
    scope.set("iteration", static_cast<int64_t>(iteration));
    for (size_t axis = 0; axis < 3; ++axis) {
      scope.define(fmt::format("block.{}", axisNames[axis]), spec.block[axis]);
      scope.define(fmt::format("grid.{}", axisNames[axis]), spec.grid[axis]);
    }
    if (scope.integer(spec.when) == 0) continue;
    steps.push_back(resolveStep(spec, scope));
    steps.back().iteration = iteration;
    steps.back().repeat = varies ? 1 : repeat;
  }
  return steps;
}

Scope parameterScope(const Experiment& experiment, const cuda::Device& device, ProblemSize size) {
  Scope scope(device);
  scope.define(experiment.params);
  if (size == ProblemSize::Simulator) scope.define(experiment.simulatorParams);
  for (const BufferSpec& buffer : experiment.buffers) scope.suggest(buffer.fixed.name);
  for (const auto& [name, formula] : experiment.defines) scope.noteDefine(name);
  return scope;
}

/// Each is worked out and kept on its own.
void requireFewIterations(const Experiment& experiment, Scope& scope) {
  uint64_t total = 0;
  for (const LaunchSpec& spec : experiment.launches) {
    if (!usesIteration(spec)) continue;
    const uint64_t repeat = scope.size(spec.repeat);
    if (repeat > mostDistinctIterations)
      throw InputError(fmt::format("{}: a launch that uses 'iteration' can repeat at most {} times, not {}.",
                                   spec.repeat.place, withCommas(mostDistinctIterations), withCommas(repeat)));
    total += repeat;
    if (total > mostDistinctIterationsInAll)
      throw InputError(
          fmt::format("{}: with this one, launches that use 'iteration' repeat {} times, and the limit is {}.",
                      spec.place, withCommas(total), withCommas(mostDistinctIterationsInAll)));
  }
}

Plan resolveIn(Scope& scope, const Experiment& experiment) {
  Plan plan{.symbols = experiment.symbols, .waivers = experiment.waivers};
  for (const auto& [name, formula] : experiment.params) plan.parameters[name] = scope.valueOf(name);
  for (const auto& [name, formula] : experiment.defines) plan.defines[name] = formatScalar(scope.scalar(formula));
  if (experiment.maxRegisters) plan.maxRegisters = scope.size(*experiment.maxRegisters);
  for (const BufferSpec& buffer : experiment.buffers) plan.buffers.push_back(resolveBuffer(buffer, plan, scope));
  for (auto& entry : plan.symbols) withPlace(entry.second.place, [&] { resolveInit(entry.second.init, plan, scope); });

  requireFewIterations(experiment, scope);
  std::vector<std::string> reached;
  for (const BufferPlan& buffer : plan.buffers)
    if (buffer.links.address != 0) reached.push_back(buffer.name);
  bool mainIsMarked = false;
  for (int index = 0; const LaunchSpec& spec : experiment.launches) {
    if (std::vector<Step> steps = resolveSteps(spec, scope); !steps.empty()) {
      plan.launches.push_back(
          {index, spec.place, resolveKernelName(spec, scope), spec.clear, std::move(steps), reached});
      if (!mainIsMarked) plan.mainLaunch = index;
      mainIsMarked = mainIsMarked || spec.main;
    }
    ++index;
  }
  if (plan.launches.empty())
    throw InputError(fmt::format("{}: nothing would run: 'when' or 'repeat' turns off every launch.",
                                 experiment.launches.front().place));
  return plan;
}

}  // namespace

Plan resolve(const Experiment& experiment, const cuda::Device& device, ProblemSize size) {
  Scope scope = parameterScope(experiment, device, size);
  return resolveIn(scope, experiment);
}

Plan resolveBaseline(const Experiment& asWritten, const Plan& current, const cuda::Device& device, ProblemSize size) {
  Scope scope = parameterScope(asWritten, device, size);
  const std::set<std::string> problem = problemParameters(asWritten);
  // A float can only be an argument, so it belongs to the problem too.
  for (const auto& [name, value] : current.parameters) {
    const Formula* written = findFormula(asWritten.params, name);
    const bool wasFloat = written != nullptr && std::holds_alternative<double>(written->literal.value_or(Scalar{}));
    if (problem.contains(name) || wasFloat || std::holds_alternative<double>(value)) scope.set(name, value);
  }
  scope.define(asWritten.baselineParams);
  Plan plan = resolveIn(scope, asWritten);
  plan.waivers.insert(plan.waivers.end(), current.waivers.begin(), current.waivers.end());
  return plan;
}

std::set<std::string> problemParameters(const Experiment& experiment) {
  std::vector<std::string> names;
  for (const BufferSpec& buffer : experiment.buffers) {
    const Init& init = buffer.fixed.init;
    const bool isScratch =
        (!init.hasContents() || init.kind == Init::Kind::Zeros) && buffer.fixed.expect.kind == Expect::Kind::Nothing;
    if (isScratch) continue;
    for (std::string& name : parametersOf(init)) names.push_back(std::move(name));
    for (const Formula& extent : buffer.shape)
      for (std::string& name : extent.names()) names.push_back(std::move(name));
  }
  for (const auto& entry : experiment.symbols)
    for (std::string& name : parametersOf(entry.second.init)) names.push_back(std::move(name));
  return withDependencies(experiment, names);
}

}  // namespace launchlab::experiment
