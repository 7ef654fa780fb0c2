#include "ui/model/sweep_edits.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/engine/sweep/edits.h"
#include "core/engine/sweep/space.h"
#include "core/experiment/toml_access.h"

namespace launchlab {
namespace {

/// An edit that removes each key of [sweep], by the axis's name. `block.x` may be one key or two.
std::map<std::string, Edit> removals(const std::string& text) {
  std::map<std::string, Edit> edits;
  toml::table root = experiment::parseToml(text, "the experiment");
  const toml::table* table = experiment::findTable(root, {"sweep"});
  if (table == nullptr) return edits;
  for (const auto& [key, node] : *table) {
    const std::string name(key.str());
    if (!node.is_table())
      edits[name] = {{"sweep"}, name, ""};
    else
      for (const auto& [part, values] : *node.as_table())
        edits[fmt::format("{}.{}", name, part.str())] = {{"sweep", name}, std::string(part.str()), ""};
  }
  return edits;
}

Edit whereEdit(const std::vector<std::string>& conditions) {
  std::vector<std::string> quoted;
  quoted.reserve(conditions.size());
  for (const std::string& condition : conditions) quoted.push_back(experiment::tomlString(condition));
  return {{"sweep"}, "where", quoted.empty() ? "" : "[" + joined(quoted, ", ") + "]"};
}

/// Those that the sweep made, whatever the [sweep] table says by now. Only default block shapes have any.
Edits commonEditsFor(experiment::Setup setup, const engine::SweepResult& sweep) {
  try {
    setup.file.text = experiment::withEdits(setup.file.text, sweepTableEdits(setup.file.text, {}, {}));
    const Edits edits = engine::SweepSpace(setup, sweep.launch).commonEdits();
    return experiment::withEdits(sweep.experimentText, edits) == sweep.experimentText ? edits : Edits{};
  } catch (const InputError&) {
    return {};  // it has no default shapes, so they were not what was swept
  }
}

}  // namespace

std::string typedValues(const std::vector<experiment::Scalar>& values) {
  constexpr size_t mostListed = 12;
  const auto whole = [&](size_t index) { return std::get<int64_t>(values[index]); };
  const auto isCount = [](const experiment::Scalar& value) {
    return value.index() == 0 && std::get<int64_t>(value) >= 0;
  };
  bool even = values.size() > mostListed && std::all_of(values.begin(), values.end(), isCount) && whole(1) > whole(0);
  for (size_t i = 2; even && i < values.size(); ++i) even = whole(i) - whole(i - 1) == whole(1) - whole(0);
  if (even) return fmt::format("{}..{}:{}", whole(0), whole(values.size() - 1), whole(1) - whole(0));
  std::vector<std::string> parts;
  parts.reserve(values.size());
  for (const experiment::Scalar& value : values) parts.push_back(experiment::formatScalar(value));
  return joined(parts, ", ");
}

Edits sweepTableEdits(const std::string& text, const SweepTable& shown, const SweepTable& wanted) {
  std::map<std::string, Edit> unwanted = removals(text);
  Edits changes;
  unwanted.erase("where");
  // With no axis written, what was shown is the default, whose conditions are not in the text either.
  if (wanted.where != shown.where || unwanted.empty() || shown.axes.empty()) changes.push_back(whereEdit(wanted.where));
  Edits edits;
  for (const TypedAxis& axis : wanted.axes) {
    const auto named = [&](const TypedAxis& other) { return other.name == axis.name; };
    if (std::count_if(wanted.axes.begin(), wanted.axes.end(), named) > 1)
      throw InputError(fmt::format("{} is chosen twice.", axis.name));
    const auto written = unwanted.extract(axis.name);
    if (written && std::count(shown.axes.begin(), shown.axes.end(), axis) != 0) continue;
    const std::string value = engine::axisEdit(axis.name, axis.values).value;
    edits.push_back(written ? Edit{written.mapped().table, written.mapped().key, value}
                            : Edit{{"sweep"}, axis.name, value});
  }
  for (const auto& [name, removal] : unwanted) edits.push_back(removal);
  edits.insert(edits.end(), changes.begin(), changes.end());
  return edits;
}

std::string textAtPoint(experiment::Setup setup, const engine::SweepResult& sweep,
                        const std::vector<experiment::Scalar>& values) {
  setup.file.text = experiment::withEdits(setup.file.text, commonEditsFor(setup, sweep));
  return experiment::withEdits(setup.file.text,
                               engine::pointEdits(setup, setup.experiment(), sweep.launch, sweep.axes, values));
}

bool stillDescribes(const engine::SweepResult& sweep, const experiment::Setup& setup) {
  if (sweep.points.empty() || setup.file.text == sweep.experimentText) return true;
  const auto settingsOf = [&](const std::string& text) {
    experiment::Setup probe = setup;
    probe.file.text = text;
    toml::table root =
        experiment::parseToml(textAtPoint(probe, sweep, sweep.points[sweep.best.value_or(0)].values), {});
    root.erase("sweep");
    return root;
  };
  try {
    return settingsOf(setup.file.text) == settingsOf(sweep.experimentText);
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace launchlab
