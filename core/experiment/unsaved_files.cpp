#include "core/experiment/unsaved_files.h"

#include "core/base/resource_limits.h"

namespace launchlab {

std::string canonicalName(const std::filesystem::path& path) {
  std::error_code failure;
  // A relative path stays relative when none of it exists.
  const std::filesystem::path canonical =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, failure), failure);
  return failure ? path : canonical;
}

std::string readSource(const std::filesystem::path& path, const UnsavedFiles& unsaved) {
  const auto found = unsaved.find(canonicalName(path));
  return found != unsaved.end() ? found->second : readFile(path, sourceLimit);
}

}  // namespace launchlab
