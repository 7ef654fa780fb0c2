#pragma once

#include <functional>

#include "core/experiment/experiment.h"

namespace launchlab::experiment {

/// Edits that give every data file another name and keep its options. `rename` returns a TOML string.
Edits dataFileEdits(const ExperimentFile& file, const std::function<std::string(const std::filesystem::path&)>& rename);

}  // namespace launchlab::experiment
