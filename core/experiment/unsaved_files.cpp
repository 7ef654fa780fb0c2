#include "core/experiment/unsaved_files.h"

#include "core/base/resource_limits.h"

namespace launchlab::experiment {

std::string readSource(const std::filesystem::path& path, const UnsavedFiles& unsaved) {
  const auto found = unsaved.find(canonicalName(path));
  return found != unsaved.end() ? found->second : readFile(path, sourceLimit);
}

}  // namespace launchlab::experiment
