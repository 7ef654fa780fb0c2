#pragma once

#include "core/program/capture/captured_experiment.h"
#include "core/program/capture/taken_launch.h"

namespace launchlab::program {

struct TakenRequest {
  /// Its kernel's name and its configuration, as the trace has them.
  cuda::Launch launch;
  /// Where it is replayed.
  cuda::Device device;
  /// What the user says that the kernel is compiled from, and with. It may have no files.
  ProgramSources sources;
  /// Where else to look for a source.
  std::vector<std::filesystem::path> folders;
};

struct TakenExperiment {
  CapturedExperiment captured;
  /// "source", "ptx" or "cubin".
  std::string code;
  /// It was run again, and gave what the program got.
  bool reproduces = false;
};

/// Tries the kernel's source, its PTX and its cubin, and takes the first whose replay gives the program's outputs.
/// Throws an UnsupportedError with the reason when none can be launched.
TakenExperiment experimentOfTaken(TakenLaunch taken, const TakenRequest& request, engine::Executor& executor);

}  // namespace launchlab::program
