#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "core/engine/run/result.h"

namespace launchlab::engine {

struct SweepAxis {
  /// A parameter, a define, or a setting of the launch such as "block.x".
  std::string name;
  /// Distinct, in the order written.
  std::vector<experiment::Scalar> values;

  bool operator==(const SweepAxis&) const = default;
};

/// One configuration that was judged, and run if it could be.
struct SweepPoint {
  /// One for each axis.
  std::vector<experiment::Scalar> values;
  Status status = Status::Ok;
  /// Unless it is ok: the kind of its first finding, if it has one, and the reason in words.
  std::string kind;
  std::string reason;

  /// All the kernels of one run together. Only an ok point has it.
  std::optional<double> microseconds;
  /// Of a measurement: the middle half of its samples.
  double lowerQuartile = 0;
  double upperQuartile = 0;
  uint64_t samples = 0;
  /// Of an estimate.
  std::string bottleneck;
  Verified verified = Verified::None;
  /// It was among the leaders that were timed again, and whether that left it within noise of the best.
  bool retimed = false;
  bool tiesWithBest = false;

  /// Of the chosen launch. The kernel is empty when the point could not be worked out.
  std::string kernel;
  Dim3 grid{};
  Dim3 block{};
  uint64_t shared = 0;
  uint64_t registers = 0;
  /// What ptxas reports as stored by the kernel's spills.
  uint64_t spillBytes = 0;
  double occupancy = 0;
  /// The id of the GPU that timed it, in a sweep over several.
  std::string gpu;
  /// One for each launch, where they were worked out.
  std::vector<Profile> profiles;

  bool operator==(const SweepPoint&) const = default;
};

/// What a sweep's times are valid for.
struct SweepOrigin {
  std::string device;
  /// "13.0"; empty for an estimate.
  std::string driver;
  /// "NVRTC 13.0"
  std::string compiler;
  /// Of the source, the user's own headers and the data files, whatever folder they are in.
  std::string sourceHash;
  bool estimated = false;
  CacheState cache = CacheState::Warm;
  /// The times are for the [simulator] size rather than the full one.
  bool simulatorSize = false;

  [[nodiscard]] experiment::ProblemSize size() const {
    return simulatorSize ? experiment::ProblemSize::Simulator : experiment::ProblemSize::Full;
  }
  bool operator==(const SweepOrigin&) const = default;
};

/// One of the launches whose times a point's time is the sum of.
struct TimedLaunch {
  uint64_t index = 0;
  std::string kernel;
  uint64_t repeat = 1;

  bool operator==(const TimedLaunch&) const = default;
};

/// What two measured times, each with the width of its samples' middle half, can differ by and show nothing.
inline double noiseBetween(double a, double spreadOfA, double b, double spreadOfB) {
  // Whole runs of one kernel differ by this much, however steady each one's samples are.
  constexpr double leastNoise = 0.005;
  return std::max({spreadOfA, spreadOfB, leastNoise * std::min(a, b)});
}

/// The time of a point's launch, where that was measured and is its only one.
inline std::optional<double> measuredLaunchTime(const SweepOrigin& origin, const SweepPoint& point) {
  if (origin.estimated || !point.microseconds || point.profiles.size() != 1) return std::nullopt;
  return *point.microseconds / static_cast<double>(std::max<uint64_t>(point.profiles[0].repeat, 1));
}

enum class SweepState : uint8_t { Running, Stopped, OutOfBudget, Finished };

/// The one record behind the window, the terminal and saved sweeps.
struct SweepResult {
  std::string title;
  /// A path or a sample's name, and that file's text with the changes that applied to every point.
  std::string experiment;
  std::string experimentText;
  /// The launch whose settings are swept; nothing means each point's main launch.
  std::optional<int> launch;
  SweepOrigin origin;
  /// When it began, in UTC: "2026-01-31T12:00:00Z".
  std::string date;
  /// The problem's size: the parameters that are not swept.
  experiment::Parameters parameters;

  std::vector<SweepAxis> axes;
  /// How many points there are to try. In a space too large to count, those that `where` drops are included.
  uint64_t pointsInSpace = 0;
  std::vector<SweepPoint> points;
  /// Indexes `points`. It is always an ok point.
  std::optional<size_t> best;
  /// The best point's launch, with its defines and attributes, as CUDA C++.
  std::string bestCode;
  /// Those of the best point.
  std::vector<TimedLaunch> timedLaunches;
  /// How much of the best point the simulator's checks saw.
  Checks checks = Checks::None;
  /// What verified points agree with, unless they have independent references only: "the saved source".
  std::string baseline;

  SweepState state = SweepState::Running;
  double seconds = 0;
  /// Whole sentences, such as that nothing could be verified.
  std::vector<std::string> warnings;

  bool operator==(const SweepResult&) const = default;
};

}  // namespace launchlab::engine
