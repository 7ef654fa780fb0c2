#include "app/sweep_overrides.h"

#include <fmt/format.h>

#include "app/overrides.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/engine/sweep/edits.h"
#include "core/engine/sweep/space.h"

namespace launchlab {
namespace {

constexpr size_t mostVariants = 64;

/// What the other flags set, by the name that an axis for it would have.
std::map<std::string, std::string> pinnedValues(const Arguments& arguments) {
  const LaunchFlags& flags = arguments.launch;
  std::map<std::string, std::string> pinned;
  for (const auto& [key, size] : {std::pair{"grid", flags.grid}, {"block", flags.block}, {"cluster", flags.cluster}}) {
    if (size) pinned[key] = std::to_string((*size)[0]);
    for (size_t axis = 0; size && axis < 3; ++axis)
      pinned[fmt::format("{}.{}", key, axisNames[axis])] = std::to_string((*size)[axis]);
  }
  for (const Edit& edit : launchEdits(flags, 0)) pinned.emplace(edit.key, edit.value);
  for (const std::string& assignment : arguments.parameters) {
    const auto [name, value] = nameAndValue("--set", assignment);
    pinned[name] = value;
  }
  return pinned;
}

void replaceAxes(const std::vector<std::string>& assignments, experiment::Setup& setup) {
  setup.edits.push_back({{}, "sweep", ""});
  std::set<std::string> names;
  for (const std::string& assignment : assignments) {
    const auto [name, values] = nameAndValue("--over", assignment);
    if (!names.insert(name).second) throw InputError(fmt::format("--over {}: '{}' is swept twice.", assignment, name));
    setup.edits.push_back(engine::axisEdit(name, values));
  }
}

/// The table is written out afresh, since a key such as block.x can be spelt in several ways.
void pinAxes(const std::map<std::string, std::string>& pinned, const engine::SweepSpace& space,
             experiment::Setup& setup) {
  const std::vector<engine::SweepAxis>& axes = space.axes();
  if (std::ranges::none_of(axes, [&](const engine::SweepAxis& axis) { return pinned.contains(axis.name); })) return;
  setup.edits.push_back({{}, "sweep", ""});
  for (const engine::SweepAxis& axis : axes) {
    std::vector<std::string> values;
    values.reserve(axis.values.size());
    for (const experiment::Scalar& value : axis.values) values.push_back(experiment::formatScalar(value));
    setup.edits.push_back(
        engine::axisEdit(axis.name, pinned.contains(axis.name) ? pinned.at(axis.name) : joined(values, ",")));
  }
  std::vector<std::string> conditions = space.where();
  for (std::string& condition : conditions) condition = experiment::tomlFormula(condition);
  setup.edits.push_back({{"sweep"}, "where", "[" + joined(conditions, ", ") + "]"});
}

/// The launches that are the main one for some value of an axis.
std::set<int> variantsIn(const engine::SweepSpace& space, const experiment::Setup& setup,
                         const experiment::Experiment& experiment) {
  std::set<int> launches;
  for (const engine::SweepAxis& axis : space.axes()) {
    for (const experiment::Scalar& value : std::span(axis.values).first(std::min(axis.values.size(), mostVariants))) {
      try {
        const experiment::Setup point = setup.with(engine::pointEdits(setup, experiment, {}, {axis}, {value}));
        launches.insert(point.plan(point.experiment()).mainLaunch);
      } catch (const InputError&) {
        continue;  // the point's own row will say why
      }
    }
  }
  return launches;
}

}  // namespace

void applySweepFlags(const Arguments& arguments, experiment::Setup& setup) {
  const LaunchFlags& flags = arguments.launch;
  if (!arguments.sweep.axes.empty()) replaceAxes(arguments.sweep.axes, setup);
  const experiment::Experiment experiment = setup.experiment();
  if (experiment.sweep.axes.empty()) return;
  const engine::SweepSpace space(setup, flags.index);
  if (!flags.index && experiment.launches.size() > 1 && changesLaunch(flags))
    for (const int launch : variantsIn(space, setup, experiment)) setup = setup.with(launchEdits(flags, launch));
  if (arguments.sweep.axes.empty()) pinAxes(pinnedValues(arguments), space, setup);
}

}  // namespace launchlab
