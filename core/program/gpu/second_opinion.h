#pragma once

#include "core/engine/run/result.h"
#include "core/program/gpu/gpu_run.h"

namespace launchlab::program {

struct SimulatedReach {
  engine::Checks checks = engine::Checks::None;
  /// Why it is not everything.
  std::string note;
};

/// Adds to a GPU's run what the same program showed on the stand-in runtime: the findings that the GPU does not
/// contradict, in place of its vaguer ones, and each launch's code, arguments and memory.
SimulatedReach takeSecondOpinion(GpuRun& run, const Ending& simulatedEnding, DeviceRecord simulated);

}  // namespace launchlab::program
