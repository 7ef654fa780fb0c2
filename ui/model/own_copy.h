#pragma once

#include "ui/model/document.h"

namespace launchlab {

/// Whether saving the document in place would write to a built-in sample.
bool needsOwnCopy(const Document& document);

/// Writes the experiment, its source, headers and story, as edited, into a new or empty folder. Returns the
/// experiment. Throws an InputError.
experiment::ExperimentFile writeOwnCopy(const Document& document, const std::filesystem::path& folder);

}  // namespace launchlab
