#include "core/base/launch_config.h"

#include <fmt/core.h>

#include "core/base/units.h"

namespace launchlab::inline base {

std::string launchAsCode(const std::string& kernel, const LaunchConfig& config) {
  return fmt::format("{}<<<{}, {}{}>>>", kernel, dimAsCode(config.grid), dimAsCode(config.block),
                     config.shared != 0 ? fmt::format(", {}", config.shared) : "");
}

}  // namespace launchlab::inline base
