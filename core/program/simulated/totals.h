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
  static constexpr uint64_t mostFindings = 1024;

  Count launchesReused;
  Count blocksRun;
  Count blocksInAll;
  /// What has been spent of the time budget.
  Count kernelMicroseconds;
  /// What kept launches' memory takes.
  Count keptBytes;
  Count readEstimatedTimes;
  Count processes;
  Count unlistedSteps;

  /// How many numbers have been given out, and how often each has happened.
  Count steps;
  Count launches;
  Count findings;
  std::array<Count, mostSteps> stepCounts;
  std::array<Count, mostLaunches> launchCounts;
  std::array<Count, mostFindings> findingCounts;
};

}  // namespace launchlab::program
