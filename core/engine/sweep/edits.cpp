#include "core/engine/sweep/edits.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/experiment/edit.h"

namespace launchlab::engine {
namespace {

Edits settingEdits(const experiment::LaunchSpec& spec, int launch, const std::map<std::string, std::string>& settings) {
  Edits edits;
  for (const auto& [key, axes] : {std::pair{"block", spec.block},
                                  {"grid", spec.grid},
                                  {"cluster", spec.cluster.value_or(experiment::unitAxes())}}) {
    std::vector<std::string> formulas;
    bool isSwept = false;
    for (size_t axis = 0; axis < 3; ++axis) {
      const auto found = settings.find(fmt::format("{}.{}", key, axisNames[axis]));
      formulas.push_back(found != settings.end() ? found->second : axes[axis].text());
      isSwept = isSwept || found != settings.end();
    }
    if (isSwept) edits.push_back(experiment::launchEdit(launch, key, experiment::tomlAxes(formulas)));
  }
  for (const auto& [name, value] : settings) {
    if (name == "max_registers")
      edits.push_back({{"compiler"}, name, value});
    else if (name == "opt_in" || name == "cooperative")
      edits.push_back(experiment::launchEdit(launch, name, value != "0" ? "true" : "false"));
    else if (!contains(name, "."))
      edits.push_back(experiment::launchEdit(launch, name, value));
  }
  return edits;
}

std::string tomlValue(std::string_view typed) {
  std::string text(trimmed(typed));
  if (text.empty()) throw InputError("a value is missing.");
  if (text == "true" || text == "false") return text;
  const auto real = text.find_first_of(".eE") != std::string::npos ? parseNumber<double>(text) : std::nullopt;
  return real ? experiment::formatScalar(*real) : experiment::tomlFormula(experiment::Expression(text).text());
}

/// Commas inside a call such as min(a, b) do not separate values.
std::string tomlList(std::string_view typed) {
  std::vector<std::string> values;
  size_t start = 0;
  int depth = 0;
  for (size_t i = 0; i <= typed.size(); ++i) {
    const char letter = i < typed.size() ? typed[i] : ',';
    depth += (letter == '(' ? 1 : 0) - (letter == ')' ? 1 : 0);
    if (letter != ',' || (depth > 0 && i < typed.size())) continue;
    values.push_back(tomlValue(typed.substr(start, i - start)));
    start = i + 1;
  }
  return "[" + joined(values, ", ") + "]";
}

const std::vector<std::string>& launchSettings() {
  static const std::vector<std::string> names{"block.x",   "block.y",   "block.z",     "grid.x",       "grid.y",
                                              "grid.z",    "shared",    "opt_in",      "carveout",     "cluster.x",
                                              "cluster.y", "cluster.z", "cooperative", "max_registers"};
  return names;
}

}  // namespace

std::vector<std::string> sweepableNames(const experiment::Experiment& experiment) {
  std::vector<std::string> names = launchSettings();
  for (const experiment::NamedFormulas* table : {&experiment.params, &experiment.defines})
    for (const auto& [name, formula] : *table)
      if (std::count(names.begin(), names.end(), name) == 0) names.push_back(name);
  return names;
}

bool isOwnName(const experiment::Experiment& experiment, const std::string& name) {
  return experiment::findFormula(experiment.params, name) != nullptr ||
         experiment::findFormula(experiment.defines, name) != nullptr;
}

std::string fullName(const experiment::Experiment& experiment, const std::string& name) {
  const bool isExtent = name == "block" || name == "grid" || name == "cluster";
  return isExtent && !isOwnName(experiment, name) ? name + ".x" : name;
}

Edits pointEdits(const experiment::Setup& setup, const experiment::Experiment& experiment, std::optional<int> launch,
                 const std::vector<SweepAxis>& axes, const std::vector<experiment::Scalar>& values) {
  Edits edits;
  std::map<std::string, std::string> settings;
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    const std::string name = fullName(experiment, axes[axis].name);
    const std::string value = experiment::formatScalar(values.at(axis));
    if (experiment::findFormula(experiment.defines, name) != nullptr &&
        experiment::findFormula(experiment.params, name) == nullptr)
      edits.push_back({{"defines"}, name, value});
    else if (!isOwnName(experiment, name) && std::ranges::count(launchSettings(), name) != 0)
      settings[name] = value;
    else
      for (Edit& edit : experiment::parameterEdits(experiment, name, value)) edits.push_back(std::move(edit));
  }
  if (settings.empty()) return edits;

  if (!launch && experiment.launches.size() > 1) {
    // A swept parameter may choose among variants, and so decide which launch is the main one.
    const experiment::Setup chosen = setup.with(edits);
    launch = chosen.plan(edits.empty() ? experiment : chosen.experiment()).mainLaunch;
  }
  const int index = launch.value_or(0);
  if (index < 0 || index >= std::ssize(experiment.launches))
    throw InputError(fmt::format("{}: it has no launch {}.", setup.file.path.string(), index));
  for (Edit& edit : settingEdits(experiment.launches[index], index, settings)) edits.push_back(std::move(edit));
  return edits;
}

Edit axisEdit(const std::string& name, std::string_view typedValues) {
  try {
    const size_t dots = typedValues.find("..");
    if (dots == std::string_view::npos) return {{"sweep"}, name, tomlList(typedValues)};
    const std::string_view rest = typedValues.substr(dots + 2);
    const size_t sign = contains(rest, ":") ? rest.rfind(':') : rest.rfind('*');
    std::string range =
        fmt::format("{{ from = {}, to = {}", tomlValue(typedValues.substr(0, dots)), tomlValue(rest.substr(0, sign)));
    if (sign != std::string_view::npos)
      range += fmt::format(", {} = {}", rest[sign] == '*' ? "times" : "step", tomlValue(rest.substr(sign + 1)));
    return {{"sweep"}, name, range + " }"};
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("{} = {}: {} Write a list such as 32,64,96, or a range such as 32..1024:32 or 32..1024*2.", name,
                    typedValues, error.what()));
  }
}

}  // namespace launchlab::engine
