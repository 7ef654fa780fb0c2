#pragma once

#include "core/experiment/toml_field.h"

namespace launchlab::experiment {

/// Reads the [sweep] table. It never throws: a mistake is kept as the problem.
SweepSpec readSweep(const TomlField& table);

}  // namespace launchlab::experiment
