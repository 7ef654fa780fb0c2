#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace launchlab {

/// Source files as they stand in an editor, by canonical name. They take the place of those on disk.
using UnsavedFiles = std::map<std::string, std::string>;

/// One spelling for a file however it was reached, also when it does not exist.
std::string canonicalName(const std::filesystem::path& path);

/// Throws an InputError when the file is neither among `unsaved` nor readable.
std::string readSource(const std::filesystem::path& path, const UnsavedFiles& unsaved);

}  // namespace launchlab
