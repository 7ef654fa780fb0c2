#include <gtest/gtest.h>

#include <random>

#include "core/sim/region.h"

namespace launchlab::test {
namespace {

TEST(AccessList, ALargeOneGivesBackWhatWasSetHoweverLittleIsShared) {
  constexpr uint64_t words = 1 << 20;
  constexpr uint64_t first = words - 1000;
  for (const unsigned longestRun : {1, 3, 32}) {
    std::mt19937 random(longestRun);
    sim::AccessList list(words);
    std::vector<sim::PastAccess> expected(words + 1 - first);
    for (sim::Time time = 1; time < 3000; ++time) {
      const uint32_t thread = random();
      const uint32_t pc = random() % 1000;
      for (uint64_t i = random() % expected.size(), left = 1 + (random() % longestRun);
           left-- != 0 && i < expected.size(); ++i) {
        expected[i] = sim::PastAccess::of(thread + left, time << 20, pc, 1 + (random() % 15), sim::Strength::Atomic);
        list.set(first + i, expected[i]);
      }
      for (uint64_t i = 0; i < expected.size() && time % 50 == 0; ++i)
        ASSERT_TRUE(list[first + i].thread == expected[i].thread && list[first + i].details == expected[i].details)
            << i;
    }
    EXPECT_EQ(list[0].time(), 0);
  }
}

TEST(Region, RemembersTheStateOfEachByte) {
  constexpr uint64_t bytes = 333;
  std::mt19937 random(1);
  for (const bool isShared : {false, true}) {
    sim::Region region("r", bytes, isShared);
    std::vector<sim::Definedness> expected(bytes, sim::defined);
    for (int step = 0; step < 2000; ++step) {
      const sim::Definedness state = random() % 2 == 0 ? sim::defined : random() % 6;
      const uint64_t offset = random() % bytes;
      const uint64_t count = 1 + (random() % (bytes - offset));
      if (random() % 20 == 0) {
        region.markAll(state);
        expected.assign(bytes, state);
      }
      ASSERT_EQ(region.isDefined(offset, count),
                count == static_cast<uint64_t>(std::count(&expected[offset], &expected[offset] + count, sim::defined)));
      region.mark(offset, count, state);
      std::fill_n(&expected[offset], count, state);
      if (random() % 10 == 0) region.tidy(1);
      ASSERT_EQ(region.undefinedBytes, bytes - std::ranges::count(expected, sim::defined));
      for (uint64_t i = 0; i < bytes; ++i) ASSERT_EQ(region.stateAt(i), expected[i]) << step;
    }
  }
}

}  // namespace
}  // namespace launchlab::test
