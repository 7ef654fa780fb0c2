#include <gtest/gtest.h>

#include "tests/support/environment.h"

int main(int argc, char** argv) {
  launchlab::test::isolateFromUser();
  testing::InitGoogleTest(&argc, argv);
  return RUN_ALL_TESTS();
}
