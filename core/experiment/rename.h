#pragma once

#include "core/experiment/written.h"

namespace launchlab::experiment {

/// Renames an entry of [params], [buffers], [defines] or [symbols], and every use of it. Throws an InputError that
/// says why the name cannot be had.
std::string withRenamed(std::string text, const KeyPath& path, const std::string& name);

/// For UTF-8 text that had `count` launches until one was removed.
std::string withGuessesOfLaterLaunchesRenumbered(const std::string& text, size_t removed, size_t count);

}  // namespace launchlab::experiment
