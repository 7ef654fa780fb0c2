#pragma once

#include <functional>
#include <memory>
#include <variant>

#include "core/base/finding.h"
#include "core/cuda/device/device.h"
#include "core/engine/debug/recording.h"
#include "core/engine/run/access_log.h"
#include "core/engine/run/backend.h"
#include "core/engine/run/profile.h"
#include "core/experiment/data/compare.h"
#include "core/experiment/data/statistics.h"
#include "core/experiment/plan.h"
#include "core/experiment/sources.h"

namespace launchlab::engine {

/// Runs the launches, verifies their outputs and times them.
struct PlainRun {};

/// A run that is one of many: its data stays on the GPU, is compared there, and is timed no longer than it deserves.
struct Trial {
  /// The time to beat, in microseconds; zero while there is none.
  double best = 0;
  /// Take this many samples, however it compares. Zero leaves that to the race.
  uint64_t samples = 0;
};

/// Estimates the time from a few simulated blocks.
struct EstimateOnly {
  /// Give no estimate rather than take long, because there is a smaller size to fall back on.
  bool quickly = false;
};

/// Only looks for bugs, in as many blocks as this many warp instructions pay for.
struct ChecksOnly {
  uint64_t warpInstructions = 0;
};

/// What a job is for. An AccessQuery follows an array and a warp on the simulator, and a DebugQuery a block.
using JobMode = std::variant<PlainRun, Trial, EstimateOnly, ChecksOnly, AccessQuery, DebugQuery>;

inline constexpr uint64_t mostShownBytes = 64 << 20;

struct RunOptions {
  CacheState cache = CacheState::Warm;
  bool timed = true;
  /// The simulator's race, initialisation and traffic checks, and the spot check of a GPU's run.
  bool checks = true;
  /// Simulate only a spread of a large grid's blocks.
  bool partial = false;
  /// Send back every buffer that a kernel may have written.
  bool keepOutputs = false;
  /// Send back this one, whatever it is, with what it should hold.
  std::string shownBuffer;
  /// For one pass through the launches. Zero means none.
  double timeoutSeconds = 0;
  JobMode mode;

  template <class Mode>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<Mode>(mode);
  }
  [[nodiscard]] bool isQuery() const { return is<AccessQuery>() || is<DebugQuery>(); }
};

struct Variant {
  cuda::CompileRequest request;
  experiment::Plan plan;
  /// Saves compiling the request again.
  std::optional<cuda::Program> program;
};

struct DataFile {
  std::string hash;
  /// Null only on the way to a worker that already has it.
  std::shared_ptr<const std::string> contents;
};

/// By path.
using DataFiles = std::map<std::string, DataFile>;

/// One run, with the contents of everything it needs, so that it can be sent to another process.
struct Job {
  /// Runs with one identity share what `init = "previous"` remembers.
  std::string identity;
  cuda::Device device;
  cuda::Venue venue = device.venue();
  Variant subject;
  /// Absent when no buffer expects it, or when it is the subject itself.
  std::optional<Variant> baseline;
  DataFiles dataFiles;
  RunOptions options;
  /// No other launch may supply the outputs of these.
  std::vector<int> launchesUnderTest;
};

struct Progress {
  std::string activity;
  /// The timeout counts from such a report to the next.
  bool kernelsRunning = false;
  std::optional<int> launch;
  bool inBaseline = false;
};
using ProgressSink = std::function<void(const Progress&)>;

struct Timing {
  /// For one launch, in microseconds.
  experiment::Spread spread;
  CacheState cache = CacheState::Warm;
  /// How often it is launched in a run.
  uint64_t launches = 1;
  bool throttled = false;
  bool gated = true;
};

/// What a launch would take on a card, worked out from a few simulated blocks. It is never a measurement.
struct Estimate {
  /// For one launch: the mean over its repeats.
  double microseconds = 0;
  /// "memory bandwidth", "bank conflicts", "latency", …
  std::string bottleneck;
  /// How often it is launched in a run.
  uint64_t launches = 1;
  uint64_t blocksSimulated = 0;
  /// Of the whole grid and all its repeats, which tells how long simulating all of it would take.
  double warpInstructions = 0;
  Profile profile;
  CacheState cache = CacheState::Warm;
};

struct Transfer {
  uint64_t bytes = 0;
  double microseconds = 0;
};

struct OutputReport {
  std::string buffer;
  experiment::BufferType type;
  experiment::Shape shape;
  experiment::Tolerance tolerance;
  /// "the CPU reference", "the baseline" or a file's name.
  std::string against;
  std::string subset;
  experiment::Comparison comparison;
  /// The first pass was right and a timed repeat was not.
  bool failedOnRepeat = false;
  /// The expected values do not come from the kernel itself.
  bool isIndependent = false;
  /// It is what this launch gave without the others that write it.
  std::optional<int> launchAlone;
  /// Why agreement shows nothing: the inputs that nobody set.
  std::string unsetInputs;
  /// Or that it agrees only within a noise that is about as large as the values.
  bool isMostlyNoise = false;

  [[nodiscard]] bool failsAgainstBaseline() const { return !isIndependent && !comparison.passed(); }
};

/// A call that the device refused, or a kernel that faulted.
struct DeviceFailure {
  enum class Stage : uint8_t { Load, Allocate, Copy, Launch, Kernel };
  Stage stage = Stage::Load;
  std::string driverError;
  std::optional<int> launch;
  std::string buffer;
};

/// What happened on the device.
struct Execution {
  std::optional<DeviceFailure> failure;
  /// Why there is no baseline to compare with.
  std::string baselineProblem;
  std::vector<OutputReport> outputs;
  /// Both by launch index.
  std::map<int, Timing> timings;
  std::map<int, Estimate> estimates;
  Transfer upload;
  Transfer download;
  std::string printed;
  Observations observed;
  std::optional<AccessLog> accessLog;
  std::optional<Recording> recording;
  /// Buffer name to .npy contents.
  std::map<std::string, std::string> keptOutputs;
  /// The same of the shown buffer's reference.
  std::string keptReference;
  /// A fault has made the device's context unusable, so the process that ran it must end.
  bool contextLost = false;
};

}  // namespace launchlab::engine
