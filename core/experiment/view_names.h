#pragma once

#include <string>
#include <vector>

namespace launchlab::experiment {

/// The window's views, as a story's step and --view name them.
inline std::vector<std::string> viewKeywords() {
  return {"limits", "grid", "occupancy", "host", "timing", "correctness", "memory", "source"};
}

}  // namespace launchlab::experiment
