#pragma once

#include "core/program/build/builder.h"
#include "core/program/confine/confined_run.h"
#include "core/program/device_record.h"

namespace launchlab::program {

struct GpuRun {
  Ending ending;
  /// Its launches have measured times, and no code, arguments or memory.
  DeviceRecord record;
  /// Why its calls could not be seen, which leaves the record empty.
  std::string unwatched;
};

/// Runs a built program on this machine's GPU, watched. The command need give only what any run of it needs.
GpuRun runOnGpu(ConfinedCommand command, const BuiltProgram& build, const cuda::Device& gpu,
                const std::stop_token& stop);

}  // namespace launchlab::program
