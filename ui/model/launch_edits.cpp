#include "ui/model/launch_edits.h"

namespace launchlab {

const LaunchSpec* specOf(const std::optional<Experiment>& experiment, int index) {
  return experiment && index >= 0 && index < std::ssize(experiment->launches) ? &experiment->launches[index] : nullptr;
}

std::vector<std::string> formulasOf(const LaunchSpec& spec, Extent extent) {
  Axes axes = extent == Extent::Block ? spec.block : spec.grid;
  if (extent == Extent::Cluster) axes = spec.cluster.value_or(unitAxes());
  return {axes[0].text(), axes[1].text(), axes[2].text()};
}

Edit extentEdit(int launch, Extent extent, const std::vector<std::string>& formulas) {
  const std::string value = tomlAxes(formulas);
  if (extent == Extent::Cluster) return launchEdit(launch, "cluster", value == "1" ? "" : value);
  return launchEdit(launch, extent == Extent::Block ? "block" : "grid", value);
}

}  // namespace launchlab
