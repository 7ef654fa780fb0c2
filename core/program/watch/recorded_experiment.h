#pragma once

#include "core/experiment/experiment.h"
#include "core/program/watch/trace.h"

namespace launchlab::program {

/// One of a trace's launches as an experiment that can be checked, though not run. Its file is put in the cache.
experiment::ExperimentFile experimentOfLaunch(const Trace& trace, size_t index);

/// Whether it is such a file, which is not the user's to keep or save.
bool isRecordedExperiment(const std::filesystem::path& path);

}  // namespace launchlab::program
