#pragma once

#include "core/cuda/launch/launch.h"
#include "core/program/watch/incident.h"

namespace launchlab::program {

/// One kernel with one configuration, however often it was launched. Its code, arguments and memory are unknown.
struct TracedLaunch : cuda::Launch {
  /// A place in the trace's list.
  uint64_t gpu = 0;
  /// The kernel's cudaFuncAttributeMaxDynamicSharedMemorySize, when it was refused.
  std::optional<uint64_t> dynamicSharedLimit;
  uint64_t count = 1;
  /// Empty when it was accepted.
  std::string error;
  /// How many of them the GPU gave a time for, and the mean of those.
  uint64_t timed = 0;
  double microseconds = 0;

  /// As if those without a time took as long as the rest.
  [[nodiscard]] double microsecondsInAll() const { return microseconds * static_cast<double>(count); }
  bool operator==(const TracedLaunch&) const = default;
};

/// What was seen of one run of a program. It holds facts alone, so a later release can judge them better.
struct Trace {
  std::vector<std::string> command;
  /// As a shell gives it: 128 and the signal's number, for one that was killed.
  uint64_t exitStatus = 0;
  /// Zero when it exited.
  uint64_t signal = 0;
  /// Those that started CUDA.
  uint64_t processes = 0;
  /// Why some or all of it could not be watched.
  std::string problem;
  /// 13000 for a driver that runs CUDA 13.0.
  uint64_t driverVersion = 0;
  /// Zero where it cannot be told, as for a static runtime.
  uint64_t runtimeMajor = 0;
  uint64_t copies = 0;
  uint64_t allocations = 0;
  uint64_t graphLaunches = 0;
  /// Counted after the tables were full.
  uint64_t unlistedLaunches = 0;
  uint64_t unlistedIncidents = 0;
  std::vector<cuda::Device> gpus;
  /// Both in order of first appearance.
  std::vector<TracedLaunch> launches;
  std::vector<Incident> incidents;

  /// Whose error names to give: 12 or 13.
  [[nodiscard]] int runtime() const;
  [[nodiscard]] cuda::LaunchOnCard launchAt(size_t index) const {
    return launches[index].on(gpus[launches[index].gpu]);
  }

  bool operator==(const Trace&) const = default;
};

/// Format 1, which docs/watch.md describes.
std::string traceAsText(const Trace& trace);
/// Its InputErrors name the file, the line and the cause.
Trace parseTrace(const std::string& fileName, std::string_view text);
Trace loadTrace(const std::string& path);

/// By its contents, also when they are cut short. False for a file that cannot be read.
bool isTraceFile(const std::string& path);

}  // namespace launchlab::program
