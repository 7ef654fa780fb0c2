#pragma once

#include <map>

#include "core/engine/sweep/sweep_result.h"

namespace launchlab::report {

/// What is compared of a run, or of a sweep and its best point.
struct ComparedSide {
  struct Time {
    double microseconds = 0;
    /// The middle half of its samples; zero for an estimate.
    double spread = 0;
  };
  struct Launch {
    engine::Profile profile;
    /// Its part of the side's time.
    double microseconds = 0;
  };

  std::string name;
  bool isSweep = false;
  std::string device;
  bool isEstimated = false;
  bool isAtSimulatorSize = false;
  bool hasColdCache = false;
  /// Of all its launches, with their repeats.
  Time time;
  /// What might differ, each with its value in words.
  std::vector<std::pair<std::string, std::string>> facts;
  /// Those whose time is explained.
  std::vector<Launch> launches;
  /// A sweep's timed points, by their values in words.
  std::map<std::string, Time> points;
};

/// From what `run --json` prints, or a saved sweep. Throws an InputError unless it has a time that counts.
ComparedSide readSide(const std::string& name, std::string_view json);
ComparedSide sideOfSweep(const std::string& name, const engine::SweepResult& sweep);

}  // namespace launchlab::report
