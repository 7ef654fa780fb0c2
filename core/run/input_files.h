#pragma once

#include <filesystem>

#include "core/launch/setup.h"

namespace launchlab {

/// Whether writing to `path` would destroy the experiment, or its source, a header, its story or its data.
bool isInputOf(const Setup& setup, const std::filesystem::path& path);

}  // namespace launchlab
