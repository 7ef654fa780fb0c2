#pragma once

#include "core/experiment/experiment.h"
#include "core/program/capture/set_constant.h"
#include "core/program/program_run.h"

namespace launchlab::program {

/// One launch of a program's run as an experiment, which has that launch alone and the data that it really found.
struct CapturedExperiment {
  /// It is in the cache, with its data files.
  experiment::ExperimentFile file;
  /// Otherwise its kernel is the PTX that the program was built with, which edits to the source do not reach.
  bool compilesFromSource = false;
  /// Sentences on how it falls short: a grid that does not follow the block, or why it is not compiled from source.
  std::vector<std::string> notes;
};

/// The launch that an error is about, or else the one that does most of the work. Nothing when there was no launch.
/// Only those `among` count, if any are given.
std::optional<int> defaultLaunch(const ProgramRun& run, std::vector<int> among = {});

/// Those of the kernel that the user calls so, with or without its namespaces and template arguments.
std::vector<int> launchesOfKernel(const ProgramRun& run, const std::string& kernel);

/// Whether `captureLaunch` has this launch's data without running the program again.
bool isLaunchAtHand(const ProgramRun& run, int launch);

/// `launch` is a place among the record's launches. If the run did not keep its memory, the program runs again with the
/// same input, on the simulator. `compiler` tells whether the source compiles. It blocks, and throws an
/// UnsupportedError with the reason where the launch cannot be had, or an engine::Interrupted on request.
CapturedExperiment captureLaunch(const ProgramRequest& request, const ProgramRun& run, int launch,
                                 engine::Executor& compiler, const engine::Control& control,
                                 const std::vector<SetConstant>& constants = {});

/// Whether it is such a file in the cache, which is not the user's to keep or save in place.
bool isCapturedExperiment(const std::filesystem::path& path);

struct SavedCapture {
  experiment::ExperimentFile file;
  /// Where a file that it replaced was put; empty when there was none.
  std::filesystem::path kept;
};

/// Writes a captured experiment, with any edits in its text, to `path`, and its data files to a folder beside that.
/// Paths become relative. It replaces only what an OutputFile may, and throws an InputError otherwise. Unless it
/// `mayReplace`, that is also so for another experiment.
SavedCapture saveCaptured(const experiment::ExperimentFile& captured, const std::filesystem::path& path,
                          bool mayReplace = true);

}  // namespace launchlab::program
