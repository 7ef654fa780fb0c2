#include <fmt/core.h>

#include <algorithm>

#include "core/base/units.h"
#include "core/engine/run/short_grid.h"
#include "core/experiment/check/grid_coverage.h"

namespace launchlab {

const LaunchPlan* launchWithAThreadForEachWritten(const OutputReport& output, const Plan& plan) {
  const uint64_t written = elementCount(output.shape) - output.comparison.map.unwritten.count();
  const auto found = std::ranges::find_if(plan.launches, [&](const LaunchPlan& launch) {
    return threadsInAll(launch) == written && output.launchAlone.value_or(launch.index) == launch.index;
  });
  return found != plan.launches.end() ? &*found : nullptr;
}

std::string asksIfGridIsTooSmall(const LaunchPlan& launch, const OutputReport& output) {
  return fmt::format(" {} has {} for {}: is its grid too small?", launch.kernel,
                     counted(threadsInAll(launch), "thread"), counted(elementCount(output.shape), "element"));
}

}  // namespace launchlab
