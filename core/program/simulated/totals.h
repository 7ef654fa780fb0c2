#pragma once

#include <array>
#include <atomic>
#include <cstdint>

namespace launchlab::program {

/// A file that every process of a simulated run maps, so that counting takes no system call and outlives a crash.
struct Totals {
  using Count = std::atomic<uint64_t>;
  static constexpr uint64_t mostSteps = 4096;
  static constexpr uint64_t mostLaunches = 4096;
  static constexpr uint64_t severities = 3;
  static constexpr uint64_t mostFindingsOfASeverity = 1024;
  static constexpr uint64_t mostFindings = severities * mostFindingsOfASeverity;

  Count launchesReused;
  /// Queued, and not run to their end.
  Count launchesPending;
  Count blocksRun;
  Count blocksInAll;
  /// What has been spent of the time budget.
  Count kernelMicroseconds;
  /// What kept launches' memory takes.
  Count keptBytes;
  Count readEstimatedTimes;
  Count processes;
  Count unlistedSteps;
  /// Also those that there was no room for.
  std::array<Count, severities> findingsBySeverity;

  /// How many numbers have been given out, and how often each has happened.
  Count steps;
  Count launches;
  Count findings;
  std::array<Count, mostSteps> stepCounts;
  std::array<Count, mostLaunches> launchCounts;
  std::array<Count, mostFindings> findingCounts;
};

}  // namespace launchlab::program
