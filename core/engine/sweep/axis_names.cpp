#include "core/engine/sweep/axis_names.h"

#include <algorithm>

namespace launchlab::engine {
namespace {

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

bool isLaunchSetting(const std::string& name) { return std::ranges::count(launchSettings(), name) != 0; }

bool isOwnName(const experiment::Experiment& experiment, const std::string& name) {
  return experiment::findFormula(experiment.params, name) != nullptr ||
         experiment::findFormula(experiment.defines, name) != nullptr;
}

std::string fullName(const experiment::Experiment& experiment, const std::string& name) {
  const bool isExtent = name == "block" || name == "grid" || name == "cluster";
  return isExtent && !isOwnName(experiment, name) ? name + ".x" : name;
}

}  // namespace launchlab::engine
