#include <gtest/gtest.h>

#include "tests/support/environment.h"

/// NVRTC leaks when ptxas gives up.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" const char* __lsan_default_suppressions() { return "leak:libnvrtc"; }

int main(int argc, char** argv) {
  launchlab::test::isolateFromUser();
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
