#pragma once

#include <toml++/toml.h>

#include <string>
#include <vector>

#include "core/base/decoding.h"

namespace launchlab::experiment {

EditableText decodeToml(std::string_view bytes);

/// Throws an InputError with the file, line and column.
toml::table parseToml(std::string_view text, const std::string& file);

/// Follows keys and array indices. Null when the path leads nowhere.
toml::table* findTable(toml::table& root, const std::vector<std::string>& path);

/// The text's own way to end a line.
std::string lineEndOf(std::string_view text);
/// Where the line after the one at `at` starts, or else the text's end.
size_t nextLine(std::string_view text, size_t at);

/// Whether a dotted key is `outer` or inside it.
bool isWithinKey(const std::string& key, const std::string& outer);

}  // namespace launchlab::experiment
