#pragma once

#include "core/engine/run/executor.h"
#include "core/engine/run/result.h"
#include "core/program/build/builder.h"
#include "core/program/confine/confined_run.h"
#include "core/program/device_record.h"

namespace launchlab::program {

struct ProgramRequest {
  ProgramSources sources;
  std::vector<std::string> arguments;
  Input input;
  /// A detected GPU of this machine runs it, and the simulator any other card.
  cuda::Device device;
  bool trusted = false;
  bool checks = true;
  /// What its kernels may take on the simulator, and then what the rest of it may take. Zero means no limit.
  double timeoutSeconds = 60;
  /// See SimulationSettings.
  std::optional<int> launchToKeep;
  std::function<void(std::string_view)> onOutput;
};

struct WrittenFile {
  /// Relative to where the program ran.
  std::string name;
  uint64_t bytes = 0;
  /// Where it is for as long as its run is kept.
  std::filesystem::path path;
};

/// A whole program's build and run, and the verdict on them.
struct ProgramRun {
  /// Its launches are the record's.
  engine::Result result;
  BuiltProgram build;
  /// Nothing when it was never started.
  std::optional<Ending> ending;
  DeviceRecord record;
  std::vector<WrittenFile> files;
  bool wasConfined = false;
  /// Owns the folder of `files`.
  std::shared_ptr<const void> scratch;
};

/// Builds it and runs it. Whatever goes wrong, a request to stop included, is in the result.
ProgramRun runProgram(const ProgramRequest& request, const engine::Control& control);

}  // namespace launchlab::program
