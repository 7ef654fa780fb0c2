#include "ui/model/launch_edits.h"

namespace launchlab {

const experiment::LaunchSpec* specOf(const std::optional<experiment::Experiment>& experiment, int index) {
  return experiment && index >= 0 && index < std::ssize(experiment->launches) ? &experiment->launches[index] : nullptr;
}

std::vector<std::string> formulasOf(const experiment::LaunchSpec& spec, Extent extent) {
  experiment::Axes axes = extent == Extent::Block ? spec.block : spec.grid;
  if (extent == Extent::Cluster) axes = spec.cluster.value_or(experiment::unitAxes());
  return {axes[0].text(), axes[1].text(), axes[2].text()};
}

Edit extentEdit(int launch, Extent extent, const std::vector<std::string>& formulas) {
  const std::string value = experiment::tomlAxes(formulas);
  if (extent == Extent::Cluster) return experiment::launchEdit(launch, "cluster", value == "1" ? "" : value);
  return experiment::launchEdit(launch, extent == Extent::Block ? "block" : "grid", value);
}

}  // namespace launchlab
