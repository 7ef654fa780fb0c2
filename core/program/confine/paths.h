#pragma once

#include <filesystem>
#include <string>

namespace launchlab::program {

/// By spelling alone. A folder is within itself.
bool liesWithin(const std::filesystem::path& path, const std::filesystem::path& folder);

/// Whether it holds much that belongs to no one project: the home folder, a temporary folder, or one above them.
bool isSharedFolder(const std::filesystem::path& folder);

/// Reaches what a descriptor of this process has open.
std::filesystem::path descriptorLink(int descriptor);

/// Empty when it cannot be read.
std::filesystem::path linkTarget(const std::filesystem::path& link);

/// A file of /proc/ID. Empty when the process has gone.
std::string processFile(int process, const std::string& name);

}  // namespace launchlab::program
