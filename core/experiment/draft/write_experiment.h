#pragma once

#include "core/experiment/draft/recording.h"

namespace launchlab::experiment::draft {

/// The tables of an experiment file, from [params] on, with every guess listed in [guessed].
std::string writeExperiment(Recording recording);

}  // namespace launchlab::experiment::draft
