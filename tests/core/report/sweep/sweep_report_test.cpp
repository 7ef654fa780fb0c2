#include "core/report/text_report.h"

#include "core/base/text.h"
#include "tests/core/report/sweep/example_sweep.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
using namespace engine;
using namespace report;
namespace {

SweepResult withOnlyFailures(SweepState state) {
  SweepResult sweep = exampleSweep();
  std::erase_if(sweep.points, [](const SweepPoint& point) { return point.status == Status::Ok; });
  sweep.best.reset();
  sweep.state = state;
  return sweep;
}

TEST(SweepHeadline, NamesTheBestPointItsTimeAndItsTies) {
  SweepResult sweep = exampleSweep();
  EXPECT_THAT(sweepHeadline(sweep), HasSubstr("The best point so far is"));
  sweep.state = SweepState::Finished;
  EXPECT_EQ(sweepHeadline(sweep),
            "The best point is block.x = 128, scale = 1, measured at 10.0 µs; 1 other ties with it within noise.");
  EXPECT_THAT(sweepHeadline(exampleEstimate()), HasSubstr("estimated at 10.0 µs for the simulator's size."));
}

TEST(SweepHeadline, SaysWhyThereIsNoBest) {
  EXPECT_EQ(sweepHeadline(withOnlyFailures(SweepState::Finished)), "No point passed: 2 of 3 points could not launch.");
  EXPECT_THAT(sweepHeadline(withOnlyFailures(SweepState::Stopped)), HasSubstr("was stopped"));
  EXPECT_THAT(sweepHeadline(withOnlyFailures(SweepState::OutOfBudget)), HasSubstr("budget ran out"));
  EXPECT_EQ(sweepHeadline({.state = SweepState::Finished}), "There was no point to try.");
}

TEST(SweepStatus, IsOkWithABestThenStoppedThenTheCommonestFailure) {
  EXPECT_EQ(sweepStatus(exampleSweep()), Status::Ok);
  EXPECT_EQ(sweepStatus(withOnlyFailures(SweepState::Stopped)), Status::Stopped);
  EXPECT_EQ(sweepStatus(withOnlyFailures(SweepState::Finished)), Status::Rejected);
  EXPECT_EQ(sweepStatus(withOnlyFailures(SweepState::OutOfBudget)), Status::Rejected);
  EXPECT_EQ(sweepStatus({.state = SweepState::Finished}), Status::Invalid);
}

TEST(SweepText, GivesTheOriginTheLeadersTheFailuresAndTheCode) {
  const std::string text = sweepAsText(exampleSweep());
  EXPECT_THAT(text, HasSubstr("Times are measured on Example GPU (driver 13.0, NVRTC 13.0, warm cache), "
                              "at the full size: a = 2.0,\nn = 4096."));
  for (const char* part :
       {"Stopped: 6 of 8 points in 1.50 s. 3 ok: 3 verified in full.",
        "3 points failed:\n  2 rejected [block-dim], such as block.x = 2048, scale = 1\n      2,048 threads",
        "1 wrong-result [mismatch]: block.x = 64, scale = 0.5", "warning: The GPU was throttled.",
        "The best launch:\n  saxpy<<<32, 128, 256>>>"})
    EXPECT_THAT(text, HasSubstr(part));
  EXPECT_THAT(text, HasSubstr("        block.x  scale  measured  vs best   verified  occupancy  registers\n"
                              "  best      128      1   10.0 µs           reference        75%         16\n"
                              "   tie      128    0.5   10.2 µs    +2.5%  reference        75%         16\n"
                              "             64      1   20.5 µs  +105.0%  reference        75%         16\n"));
}

TEST(SweepText, LabelsEstimates) {
  EXPECT_THAT(sweepAsText(exampleEstimate()), AllOf(HasSubstr("estimated, not measured"), HasSubstr("scale  estimated"),
                                                    HasSubstr("memory bandwidth"), HasSubstr("at the simulator's size"),
                                                    Not(HasSubstr("measured on")), Not(HasSubstr("measured at"))));
}

TEST(SweepText, ShowsADozenPointsWithinAHundredColumns) {
  SweepResult sweep = exampleEstimate();
  sweep.points.insert(sweep.points.end(), 30, SweepPoint(sweep.points[0]));
  for (int axes = 0; axes < 12; ++axes) {
    sweep.axes.push_back({"a_long_name_" + std::to_string(axes), {int64_t{1}}});
    for (SweepPoint& point : sweep.points) point.values.emplace_back(int64_t{1});
    const std::string text = sweepAsText(sweep);
    size_t slowRows = 0;
    for (const std::string_view line : split(text, '\n')) {
      EXPECT_LE(std::ranges::count_if(line, [](unsigned char byte) { return (byte & 0xC0) != 0x80; }), 100) << text;
      slowRows += contains(line, "20.5 µs") ? 1 : 0;
    }
    EXPECT_EQ(slowRows, 10) << text;
  }
}

}  // namespace
}  // namespace launchlab::test
