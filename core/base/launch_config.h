#pragma once

#include <optional>
#include <string>

#include "core/base/dim3.h"

namespace launchlab::inline base {

struct LaunchConfig {
  Dim3 grid{1, 1, 1};
  Dim3 block{1, 1, 1};
  /// Dynamic shared memory, in bytes.
  uint64_t shared = 0;
  bool optIn = false;
  std::optional<int> carveout;
  std::optional<Dim3> cluster;
  bool cooperative = false;
  /// The kernel has opted in to clusters of more blocks than every card takes.
  bool nonPortableCluster = false;

  bool operator==(const LaunchConfig&) const = default;
};

/// "score<<<256, 200, 110082>>>"
std::string launchAsCode(const std::string& kernel, const LaunchConfig& config);

}  // namespace launchlab::inline base
