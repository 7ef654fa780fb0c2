#include "core/engine/run/measure.h"

#include "tests/support/matchers.h"

namespace launchlab::test {
using namespace experiment;
using namespace engine;

TEST(Measure, StopsEarlyOnlyWhenSteadyOrSlow) {
  const Spread steady{20, 99, 99.9, 100, 100.1, 101};
  const Spread noisy{20, 50, 80, 100, 120, 150};
  EXPECT_TRUE(timedEnough(steady, 0.02));
  EXPECT_FALSE(timedEnough(noisy, 0.02));
  EXPECT_TRUE(timedEnough(noisy, 0.1));
  EXPECT_FALSE(timedEnough(spreadOf({1, 1}), 1));
  EXPECT_TRUE(timedEnough(spreadOf({1}), 3));
}

TEST(Measure, LeavesOutThrottledSamplesUnlessThereAreNoOthers) {
  int pass = 0;
  const std::vector<Timing> timings = measure(
      [&] {
        const bool slow = pass++ % 3 != 0;
        return std::vector<TimeSample>{{slow ? 40.0 : 10.0, slow}, {7, true}};
      },
      {1, 1});
  EXPECT_EQ(timings[0].spread.median, 10);
  EXPECT_FALSE(timings[0].throttled);
  EXPECT_EQ(timings[1].spread.median, 7);
  EXPECT_TRUE(timings[1].throttled);
}

}  // namespace launchlab::test
