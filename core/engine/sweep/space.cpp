#include "core/engine/sweep/space.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/engine/sweep/default_axes.h"
#include "core/engine/sweep/edits.h"
#include "core/experiment/scope.h"

namespace launchlab::engine {
namespace {

constexpr size_t mostValuesOnAnAxis = 100'000;
constexpr uint64_t mostCombinations = uint64_t{1} << 62;

experiment::Scope scopeOf(const experiment::Experiment& experiment, const cuda::Device& device, int launch) {
  const experiment::LaunchSpec& spec = experiment.launches.at(launch);
  experiment::Scope scope(device);
  for (size_t axis = 0; axis < 3; ++axis) {
    scope.define(fmt::format("block.{}", axisNames[axis]), spec.block[axis]);
    scope.define(fmt::format("grid.{}", axisNames[axis]), spec.grid[axis]);
  }
  scope.define("shared", spec.shared);
  scope.set("iteration", int64_t{0});
  scope.define(experiment.defines);
  scope.define(experiment.params);
  return scope;
}

std::vector<experiment::Scalar> expand(const experiment::RangeSpec& range, const std::string& place,
                                       experiment::Scope& scope) {
  const int64_t first = scope.integer(range.first);
  const int64_t last = scope.integer(range.last);
  const int64_t step = scope.integer(range.step);
  if (first > last) throw InputError(fmt::format("{}: it runs from {} down to {}.", place, first, last));
  if (range.multiplies ? step < 2 || first < 1 : step < 1)
    throw InputError(fmt::format("{}: it never gets from {} to {}.", place, first, last));
  std::vector<experiment::Scalar> values;
  for (__int128_t value = first; value <= last && values.size() <= mostValuesOnAnAxis;
       value = range.multiplies ? value * step : value + step)
    values.emplace_back(static_cast<int64_t>(value));
  return values;
}

SweepAxis resolveAxis(const experiment::AxisSpec& spec, const experiment::Experiment& experiment,
                      experiment::Scope& scope) {
  const std::vector<std::string> known = sweepableNames(experiment);
  if (std::count(known.begin(), known.end(), fullName(experiment, spec.name)) == 0)
    throw InputError(fmt::format("{}: '{}' is not a parameter, a define, or a launch setting such as block.x.{}",
                                 spec.place, spec.name, didYouMean(spec.name, known)));
  std::vector<experiment::Scalar> values =
      spec.range ? expand(*spec.range, spec.place, scope) : std::vector<experiment::Scalar>{};
  for (const experiment::Formula& formula : spec.values)
    values.push_back(isOwnName(experiment, spec.name) ? scope.scalar(formula) : scope.integer(formula));
  if (values.size() > mostValuesOnAnAxis)
    throw InputError(
        fmt::format("{}: an axis can have at most {} values.", spec.place, withCommas(mostValuesOnAnAxis)));
  SweepAxis axis{spec.name};
  std::set<experiment::Scalar> seen;
  for (const experiment::Scalar& value : values) {
    if (!std::isfinite(experiment::numberOf(value)))
      throw InputError(spec.place + ": a value must be a finite number.");
    if (seen.insert(value).second) axis.values.push_back(value);
  }
  return axis;
}

}  // namespace

SweepSpace::SweepSpace(const experiment::Setup& setup, std::optional<int> launch)
    : m_experiment(setup.experiment()), m_device(setup.device) {
  if (!m_experiment.sweep.problem.empty()) throw InputError(m_experiment.sweep.problem);
  const experiment::Plan plan = experiment::resolve(m_experiment, m_device);
  m_launch = launch.value_or(plan.mainLaunch);
  if (m_launch < 0 || m_launch >= std::ssize(m_experiment.launches))
    throw InputError(fmt::format("{}: it has no launch {}.", setup.file.path.string(), m_launch));
  if (m_experiment.sweep.axes.empty()) {
    if (plan.findLaunch(m_launch) == nullptr)
      throw InputError(m_experiment.launches[m_launch].place + ": 'when' turns it off, so it has no block to sweep.");
    DefaultSweep chosen = defaultSweep(m_experiment, plan, m_launch, m_device);
    m_experiment.sweep = std::move(chosen.spec);
    m_commonEdits = std::move(chosen.edits);
  }

  experiment::Scope scope = scopeOf(m_experiment, m_device, m_launch);
  std::set<std::string> names;
  for (const experiment::AxisSpec& spec : m_experiment.sweep.axes) {
    if (!names.insert(fullName(m_experiment, spec.name)).second)
      throw InputError(fmt::format("{}: '{}' is swept twice.", spec.place, fullName(m_experiment, spec.name)));
    m_axes.push_back(resolveAxis(spec, m_experiment, scope));
    m_combinations = saturatingMultiply(m_combinations, m_axes.back().values.size());
    if (m_combinations > mostCombinations) throw InputError(spec.place + ": the axes make more than 2^62 points.");
  }
}

std::vector<std::string> SweepSpace::where() const {
  std::vector<std::string> conditions;
  conditions.reserve(m_experiment.sweep.where.size());
  for (const experiment::Formula& condition : m_experiment.sweep.where) conditions.push_back(condition.text());
  return conditions;
}

std::vector<experiment::Scalar> SweepSpace::valuesOf(uint64_t number) const {
  std::vector<experiment::Scalar> values(m_axes.size());
  for (size_t axis = m_axes.size(); axis-- > 0; number /= m_axes[axis].values.size())
    values[axis] = m_axes[axis].values[number % m_axes[axis].values.size()];
  return values;
}

std::optional<uint64_t> SweepSpace::numberOf(const std::vector<experiment::Scalar>& values) const {
  if (values.size() != m_axes.size()) return std::nullopt;
  uint64_t number = 0;
  for (size_t axis = 0; axis < m_axes.size(); ++axis) {
    const std::vector<experiment::Scalar>& choices = m_axes[axis].values;
    const auto found = std::find(choices.begin(), choices.end(), values[axis]);
    if (found == choices.end()) return std::nullopt;
    number = (number * choices.size()) + (found - choices.begin());
  }
  return number;
}

bool SweepSpace::allows(uint64_t number) const {
  const std::vector<experiment::Formula>& conditions = m_experiment.sweep.where;
  if (conditions.empty()) return true;
  experiment::Scope scope = scopeOf(m_experiment, m_device, m_launch);
  const std::vector<experiment::Scalar> values = valuesOf(number);
  for (size_t axis = 0; axis < m_axes.size(); ++axis) {
    scope.set(m_axes[axis].name, values[axis]);
    scope.set(fullName(m_experiment, m_axes[axis].name), values[axis]);
  }
  return std::all_of(conditions.begin(), conditions.end(),
                     [&](const experiment::Formula& condition) { return scope.integer(condition) != 0; });
}

}  // namespace launchlab::engine
