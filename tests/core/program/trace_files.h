#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <vector>

#include "tests/support/environment.h"

namespace launchlab::test {

/// Those that were recorded on an H100.
inline std::vector<std::filesystem::path> traceFiles() {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(dataPath("traces")))
    if (entry.path().extension() == ".json") files.push_back(entry.path());
  EXPECT_GE(files.size(), 26);
  return files;
}

}  // namespace launchlab::test
