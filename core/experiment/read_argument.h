#pragma once

#include "core/experiment/experiment.h"
#include "core/experiment/toml_field.h"

namespace launchlab::experiment {

/// One item of a launch's `args`.
ArgumentSpec readArgument(const TomlField& field, const std::vector<std::string>& buffers);

}  // namespace launchlab::experiment
