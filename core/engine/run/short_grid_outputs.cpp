#include <fmt/core.h>

#include <algorithm>

#include "core/base/units.h"
#include "core/engine/run/short_grid.h"
#include "core/experiment/check/grid_coverage.h"

namespace launchlab::engine {

const experiment::LaunchPlan* launchWithAThreadForEachWritten(const OutputReport& output,
                                                              const experiment::Plan& plan) {
  const uint64_t written = experiment::elementCount(output.shape) - output.comparison.map.unwritten.count();
  const auto found = std::ranges::find_if(plan.launches, [&](const experiment::LaunchPlan& launch) {
    return experiment::threadsInAll(launch) == written && output.launchAlone.value_or(launch.index) == launch.index;
  });
  return found != plan.launches.end() ? &*found : nullptr;
}

std::string asksIfGridIsTooSmall(const experiment::LaunchPlan& launch, const OutputReport& output) {
  return fmt::format(" {} has {} for {}: is its grid too small?", launch.kernel,
                     counted(experiment::threadsInAll(launch), "thread"),
                     counted(experiment::elementCount(output.shape), "element"));
}

}  // namespace launchlab::engine
