#pragma once

#include <filesystem>

#include "core/base/finding.h"

namespace launchlab::program {

/// The text of `file` with those of the edits that are about it. Their lines are those of the text as it is given, and
/// every other byte stays. Throws an InputError when the text no longer has what an edit replaces.
std::string withSourceEdits(std::string text, const std::filesystem::path& file, const SourceEdits& edits);

}  // namespace launchlab::program
