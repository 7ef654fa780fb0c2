#pragma once

#include <toml++/toml.h>

#include <string>
#include <vector>

namespace launchlab {

/// Throws an InputError with the file, line and column.
toml::table parseToml(std::string_view text, const std::string& file);

/// Follows keys and array indices. Null when the path leads nowhere.
toml::table* findTable(toml::table& root, const std::vector<std::string>& path);

}  // namespace launchlab
