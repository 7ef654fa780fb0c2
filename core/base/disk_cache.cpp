#include "core/base/disk_cache.h"

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/resource_limits.h"

namespace launchlab::inline base {

std::optional<std::string> readCacheEntry(const std::string& folder, std::string_view key) {
  try {
    const std::string entry = readFile(cacheDirectory() / folder / contentHash(key), {"a cache entry", 1 << 30});
    const size_t hashEnd = entry.find('\n');
    std::string contents = entry.substr(hashEnd + 1);
    if (entry.substr(0, hashEnd) != contentHash(contents)) return std::nullopt;
    return contents;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void writeCacheEntry(const std::string& folder, std::string_view key, std::string_view contents) {
  namespace fs = std::filesystem;
  const fs::path path = cacheDirectory() / folder / contentHash(key);
  // Whatever stands in an entry's way would otherwise stay there for good.
  std::error_code ignored;
  if (fs::is_regular_file(path.parent_path(), ignored)) fs::remove(path.parent_path(), ignored);
  if (const fs::file_status there = fs::symlink_status(path, ignored); fs::exists(there) && !fs::is_regular_file(there))
    fs::remove_all(path, ignored);
  try {
    writeFileAtomically(path, contentHash(contents) + '\n' + std::string(contents));
  } catch (const InputError&) {
    return;
  }
}

}  // namespace launchlab::inline base
