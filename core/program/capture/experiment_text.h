#pragma once

#include "core/program/capture/experiment_writer.h"

namespace launchlab::program::capture {

/// `source`, and [compiler] where it needs that.
std::string sourceLines(const experiment::Experiment& compiled);

/// The whole experiment. Of `note`, only the first sentence is written.
std::string experimentText(const ProgramLaunch& launch, const std::string& sourceLines, const ExperimentWriter& writer,
                           const std::string& note);

/// Puts it in the cache, with its data files.
experiment::ExperimentFile writeToCache(const std::string& stem, const std::string& text,
                                        const ExperimentWriter& writer);

/// A name for a file of code, which follows its contents.
std::string nameForCode(const std::string& stem, std::string_view code, std::string_view extension);

}  // namespace launchlab::program::capture
