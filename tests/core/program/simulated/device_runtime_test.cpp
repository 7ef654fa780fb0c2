#include "tests/core/program/simulated/simulating.h"

namespace launchlab::test {
namespace {

class DeviceRuntime : public Simulating {
 protected:
  void expectPasses(const std::string& scenario) {
    run("device_runtime.cu", {scenario});
    EXPECT_THAT(ending.output, testing::EndsWith("PASS\n")) << scenario << ending.errorOutput << record.unsupported;
    EXPECT_EQ(complaints(), "") << scenario;
  }

  /// The line is the one that ends with this comment.
  const Finding& expectNames(const std::string& scenario, int mistake, FindingKind kind, const std::string& comment,
                             const std::string& words) {
    run("device_runtime.cu", {scenario, std::to_string(mistake)});
    SCOPED_TRACE(scenario + " " + std::to_string(mistake) + ": " + complaints() + record.unsupported);
    const Finding& finding = findingOf(kind);
    EXPECT_TRUE(finding.isError());
    EXPECT_EQ(finding.line, lineOf(comment));
    EXPECT_THAT(finding.message, HasSubstr(words));
    return finding;
  }

  [[nodiscard]] int lineOf(const std::string& comment) const { return lineWith("// " + comment + "\n"); }
};

TEST_F(DeviceRuntime, HeapBlocksLiveAcrossLaunches) {
  expectPasses("heap");
  EXPECT_EQ(record.launchesReused, 0U);
}

TEST_F(DeviceRuntime, HeapBlocksHaveBoundsAndLifetimes) {
  using enum FindingKind;
  const Finding overrun =
      expectNames("heap", 1, OutOfBounds, "overrun", "Element 5 of the heap block allocated on line");
  EXPECT_EQ(overrun.otherLine, lineOf("made"));
  EXPECT_EQ(expectNames("heap", 2, UninitializedRead, "unwritten", ")[4] is read").index, 4);
  EXPECT_EQ(expectNames("heap", 3, GlobalRace, "heap race", ")[1] is written").index, 1);
  expectNames("heap", 4, OutOfBounds, "freed", "4 bytes past the start");
  const Finding stale = expectNames("heap", 5, UseAfterFree, "stale", "was freed on line");
  EXPECT_EQ(stale.otherLine, lineOf("freed"));
  EXPECT_EQ(expectNames("heap", 6, UseAfterFree, "twice", "already freed").cudaError, "cudaErrorLaunchFailure");
  expectNames("heap", 7, OutOfBounds, "the host's", "only the host can free");
}

TEST_F(DeviceRuntime, TheHostCannotUseAHeapBlock) {
  expectNames("heap", 8, FindingKind::CopyPointer, "copied", "Only kernels can use");
  expectNames("heap", 9, FindingKind::CopyPointer, "freed by the host", "Only kernels can use");
  expectNames("heap", 10, FindingKind::DevicePointer, "read by the host", "only kernels can use");
}

TEST_F(DeviceRuntime, TheHeapHasALimit) {
  expectPasses("limit");
  const Finding null = expectNames("limit", 1, FindingKind::OutOfBounds, "null", "the device heap of 8.00 MiB ran out");
  EXPECT_EQ(null.otherLine, lineOf("churned"));
  EXPECT_EQ(null.cudaError, "cudaErrorIllegalAddress");
  EXPECT_THAT(null.fixes.at(0).code, HasSubstr("cudaLimitMallocHeapSize, 32ull << 20"));
}

TEST_F(DeviceRuntime, ChildrenKeepTheOrderOfTheirStreamsAndAreCounted) {
  expectPasses("children");
  EXPECT_EQ(record.launchesReused, 0U);
  const auto& costs = record.observed.lineCosts;
  const auto doubling = std::ranges::find(costs, lineOf("double"), &sim::LineCost::line);
  ASSERT_NE(doubling, costs.end());
  EXPECT_EQ(doubling->sectors, 3U * 2 * 8);
  EXPECT_GT(record.launches.at(0).estimate.value().microseconds, 20);
}

TEST_F(DeviceRuntime, AChildRacesWithWhatIsNotOrderedBeforeIt) {
  const Finding unsynced =
      expectNames("children", 1, FindingKind::GlobalRace, "add", "__syncthreads() before the launch");
  EXPECT_EQ(unsynced.otherLine, lineOf("set"));
  const Finding early =
      expectNames("children", 5, FindingKind::GlobalRace, "add", "A parent cannot wait for its child");
  EXPECT_EQ(early.otherLine, lineOf("early"));
  expectNames("children", 6, FindingKind::GlobalRace, "double", "different streams");
}

TEST_F(DeviceRuntime, AChildsMistakesAreNamed) {
  using enum FindingKind;
  EXPECT_EQ(expectNames("children", 2, OutOfBounds, "first child", "parent's shared memory").cudaError,
            "cudaErrorInvalidAddressSpace");
  expectNames("children", 3, OutOfBounds, "first child", "parent's local memory");
  expectNames("children", 4, Refused, "first child", "cudaErrorInvalidConfiguration");
  expectNames("children", 7, OutOfBounds, "add", "thread 63 of block 0 of the child add");
  expectNames("children", 8, OutOfBounds, "copy", "writes 4,096 bytes from byte 256 of 'data'");
  expectNames("children", 9, Timeout, "waits", "can never finish");
  EXPECT_THAT(record.observed.findings,
              testing::Contains(testing::Field(&Finding::message, HasSubstr("This child had not begun"))));
}

TEST_F(DeviceRuntime, AParentKeepsItsStreamsWhileItWaitsAndAChildsWaitIsNotCalledAHang) {
  expectPasses("stall");
  run("device_runtime.cu", {"stall", "1"});
  EXPECT_EQ(complaints(), "");
  EXPECT_THAT(record.unsupported, HasSubstr("cannot set a child aside"));
}

TEST_F(DeviceRuntime, AKernelsFillRacesWithAnotherStream) {
  expectPasses("fill");
  expectNames("fill", 1, FindingKind::StreamRace, "beside a fill", "fillFromKernel");
}

TEST_F(DeviceRuntime, OnlySoManyLaunchesCanBePending) {
  expectPasses("pending");
  expectNames("pending", 1, FindingKind::Refused, "burst", "cudaLimitDevRuntimePendingLaunchCount");
  run("device_runtime.cu", {"tails"});
  EXPECT_EQ(ending.output, "cudaErrorLaunchPendingCountExceeded\nPASS\n");
  EXPECT_EQ(findingOf(FindingKind::Refused).severity, Severity::Warning);
}

TEST_F(DeviceRuntime, WaitsForAClockEndAndTheRunSaysWhoseClockItIs) {
  expectPasses("clocks");
  EXPECT_THAT(findingOf(FindingKind::RoughEstimate).message, HasSubstr("is not a GPU's"));
}

TEST_F(DeviceRuntime, WideIntegersAgreeWithTheHost) { expectPasses("integers"); }

}  // namespace
}  // namespace launchlab::test
