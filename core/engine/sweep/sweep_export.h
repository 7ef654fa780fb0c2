#pragma once

#include "core/engine/sweep/sweep_result.h"

namespace launchlab::engine {

/// A column for each swept name, then status, time_us and the rest.
std::string sweepAsCsv(const SweepResult& sweep);

/// The T4 autotuning results format, version 1.0.0: github.com/odgaard/TuningSchema.
std::string sweepAsT4(const SweepResult& sweep);

}  // namespace launchlab::engine
