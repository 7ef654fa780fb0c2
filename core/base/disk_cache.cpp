#include "core/base/disk_cache.h"

#include "core/base/error.h"
#include "core/base/files.h"

namespace launchlab {

std::optional<std::string> readCacheEntry(const std::string& folder, std::string_view key) {
  try {
    const std::string entry = readFile(cacheDirectory() / folder / contentHash(key));
    const size_t hashEnd = entry.find('\n');
    std::string contents = entry.substr(hashEnd + 1);
    if (entry.substr(0, hashEnd) != contentHash(contents)) return std::nullopt;
    return contents;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void writeCacheEntry(const std::string& folder, std::string_view key, std::string_view contents) {
  try {
    writeFileAtomically(cacheDirectory() / folder / contentHash(key),
                        contentHash(contents) + '\n' + std::string(contents));
  } catch (const InputError&) {
    return;
  }
}

}  // namespace launchlab
