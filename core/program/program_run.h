#pragma once

#include "core/base/output_file.h"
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
  /// What it should print. Line endings, and blanks at the ends of lines and of the text, do not count.
  std::optional<std::string> expectedOutput;
};

struct WrittenFile {
  /// Relative to where the program ran.
  std::string name;
  uint64_t bytes = 0;
  /// Where it is for as long as its run is kept.
  std::filesystem::path path;

  /// It or its folder. Keeping such files would let a program plant a shell's or a repository's settings.
  [[nodiscard]] bool isHidden() const;
  /// Its place in a folder of the user's. Throws an InputError where it may not be kept.
  [[nodiscard]] OutputFile keptIn(const std::filesystem::path& folder, const Paths& inputs) const;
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
  /// Nothing unless an output was expected and it ran to its end.
  std::optional<bool> outputMatches;
  /// Owns the folder of `files`.
  std::shared_ptr<const void> scratch;
};

/// Builds it and runs it. Whatever goes wrong, a request to stop included, is in the result.
ProgramRun runProgram(const ProgramRequest& request, const engine::Control& control);

/// Whether the run has told nothing of the program's kernels, because it did not build or launched none.
bool needsDraft(const ProgramRun& run);
/// Adds what a run of the program's draft found, and says that the host code was only read.
void takeDraft(ProgramRun& run, engine::Result drafted);

}  // namespace launchlab::program
