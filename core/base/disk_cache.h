#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace launchlab::inline base {

/// Nothing when the entry is missing or damaged.
std::optional<std::string> readCacheEntry(const std::string& folder, std::string_view key);

/// A cache that cannot be written only costs time, so this never fails.
void writeCacheEntry(const std::string& folder, std::string_view key, std::string_view contents);

}  // namespace launchlab::inline base
