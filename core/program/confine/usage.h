#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace launchlab::program {

struct ProcessUsage {
  uint64_t threads = 0;
  /// Resident or swapped out, without the files that are only mapped.
  uint64_t memoryBytes = 0;
};

ProcessUsage usageOf(const std::vector<int>& processes);

/// What the files take or, being sparse, would take as a copy. Links are not followed.
uint64_t bytesStoredIn(const std::vector<std::filesystem::path>& folders);

/// The same for the files that they have open and that have no name.
uint64_t namelessBytesOf(const std::vector<int>& processes);

bool isReadingInput(int process);

}  // namespace launchlab::program
