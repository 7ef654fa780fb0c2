#pragma once

#include <algorithm>

#include "core/cuda/launch/launch.h"
#include "core/engine/run/job.h"

namespace launchlab::program {

/// One of the program's calls of CUDA, however often it was repeated from that place with those sizes.
struct Step {
  enum class Kind : uint8_t { Allocate, Free, Upload, Download, Copy, Fill, Launch, Wait, Library, Other };

  Kind kind = Kind::Other;
  /// "cudaMemcpyAsync"
  std::string call;
  /// In the user's own code; empty without debug information.
  engine::SourceLine place;
  uint64_t count = 1;
  uint64_t bytes = 0;
  /// The device's side of it, as findings call it.
  std::string buffer;
  /// Numbered as they were made, from 1. Zero is the default stream.
  uint64_t stream = 0;
  /// Its place among the record's launches.
  std::optional<int> launch;
  /// What CUDA answered; empty for success.
  std::string error;
  /// The kinds of the findings that were made of the call itself, as it was made.
  std::vector<FindingKind> blamedFor;
};

/// One kernel with one configuration from one place. Its code, arguments and memory are those of its first failing
/// time, or else its first, and are there only where they were kept.
struct ProgramLaunch : cuda::Launch {
  engine::SourceLine place;
  uint64_t count = 1;
  /// Empty when it was accepted.
  std::string error;
  std::optional<engine::Estimate> estimate;
  std::optional<engine::Timing> timing;
};

/// What a program asked of its device, and what came of it.
struct DeviceRecord {
  /// Both in order of first appearance.
  std::vector<Step> steps;
  std::vector<ProgramLaunch> launches;
  /// Counted after the list was full.
  uint64_t unlistedSteps = 0;
  /// Each severity has its own room. The errors are among the findings.
  uint64_t unlistedFindings = 0;
  uint64_t unlistedErrors = 0;
  /// Its findings are the host's, the launch rules' and the kernels', with causes first. `leftOut` says what the time
  /// budget did not reach.
  engine::Observations observed;
  /// What would have been blamed had the exit status been a failure. The program's output may yet show one.
  Findings suspicions;
  /// The first error that the program was given, or would have been had it asked.
  std::string firstError;
  /// The function or instruction that launchlab lacks, as a sentence. The program was ended there.
  std::string unsupported;
  /// The first 1 MiB that kernels printed on the simulator, which is in the program's output too.
  std::string printed;
  /// What the simulator took over the kernels.
  double simulatedSeconds = 0;
  /// The program read event times, and they were estimates.
  bool readEstimatedTimes = false;
  /// Launches that were not simulated again, because they repeated one with the same inputs.
  uint64_t launchesReused = 0;
  /// Those that were still queued when their process was killed or replaced.
  uint64_t launchesNeverRun = 0;
  /// Those that started CUDA.
  uint64_t processes = 0;

  /// It launched a kernel, or had a library do so.
  [[nodiscard]] bool gaveWork() const {
    return !launches.empty() || std::ranges::count(steps, Step::Kind::Library, &Step::kind) != 0;
  }
};

}  // namespace launchlab::program
