#pragma once

#include <functional>

#include "core/experiment/experiment.h"

namespace launchlab::experiment {

/// Rewrites the experiment's source and include folders. `place` gives each path's new TOML.
Edits sourcePathEdits(const Experiment& experiment,
                      const std::function<std::string(const std::filesystem::path&)>& place);

/// Edits that give every data file another name and keep its options. `rename` returns a TOML string.
Edits dataFileEdits(const ExperimentFile& file, const std::function<std::string(const std::filesystem::path&)>& rename);

/// For a file whose name the user did not choose. Throws an InputError when one with another text is there.
void requireNoOtherExperiment(const ExperimentFile& file);

}  // namespace launchlab::experiment
