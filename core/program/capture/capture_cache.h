#pragma once

#include <filesystem>
#include <string_view>

namespace launchlab::program::capture {

/// Where the experiment with this text is kept. Older ones are removed once they take too much room together.
std::filesystem::path folderForCapture(std::string_view text);

/// Whether the file is in such a folder.
bool isInCaptureFolder(const std::filesystem::path& file);

}  // namespace launchlab::program::capture
