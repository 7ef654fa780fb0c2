#include "tests/core/program/simulated/simulating.h"

namespace launchlab::test {
namespace {

class StandInBreadth : public Simulating {
 protected:
  void expectPasses(const std::string& file, const std::string& scenario) {
    run(file, {scenario});
    EXPECT_THAT(ending.output, testing::EndsWith("PASS\n")) << scenario << ending.errorOutput << record.unsupported;
    EXPECT_EQ(complaints(), "") << scenario;
    EXPECT_FALSE(hasKind(record.observed.findings, FindingKind::Leak)) << scenario;
  }

  void expectNames(const std::string& file, const std::string& scenario, FindingKind kind, const std::string& line,
                   const std::string& words) {
    run(file, {scenario});
    ASSERT_TRUE(hasKind(record.observed.findings, kind)) << scenario << ": " << complaints() << ending.output;
    EXPECT_EQ(findingOf(kind).line, lineWith(line)) << scenario;
    EXPECT_THAT(findingOf(kind).message, HasSubstr(words));
  }
};

TEST_F(StandInBreadth, RunsGraphsAndPools) {
  for (const char* scenario : {"fork", "capture-errors", "nodes", "changes", "memory", "pools"})
    expectPasses("graphs.cu", scenario);
  EXPECT_THAT(readFile(folder.path() / "graph.dot"), HasSubstr("[label=\"child graph\"]"));
}

TEST_F(StandInBreadth, NamesAGraphsMistakes) {
  expectNames("graphs.cu", "unjoined", FindingKind::Refused, "the end of the capture", "has not waited");
  EXPECT_EQ(record.firstError, "cudaErrorStreamCaptureUnjoined");
  expectNames("graphs.cu", "cycle", FindingKind::Refused, "a circle", "in a circle");
  expectNames("graphs.cu", "racing-branches", FindingKind::StreamRace, "the other branch", "a branch of a graph");
}

TEST_F(StandInBreadth, AnswersAsARealH100Did) {
  expectPasses("graphs.cu", "queries");
  EXPECT_EQ(ending.output,
            "ComputeCapabilityMajor 9\nMultiProcessorCount 132\nMaxGridDimX 2147483647\nMaxBlockDimZ 64\n"
            "MaxBlocksPerMultiprocessor 32\nMaxSharedMemoryPerBlockOptin 232448\nL2CacheSize 52428800\n"
            "ClockRate 1980000\nMemoryClockRate 2619000\nGlobalMemoryBusWidth 5120\nKernelExecTimeout 0\n"
            "ClusterLaunch 1\nPASS\n");
  EXPECT_FALSE(hasKind(record.observed.findings, FindingKind::Guessed));
  expectNames("graphs.cu", "assumed", FindingKind::Guessed, "\"assumed\"", "copy engines");
  expectNames("graphs.cu", "second-gpu", FindingKind::Refused, "\"second-gpu\"", "one GPU");
}

TEST_F(StandInBreadth, CublasAgreesWithPlainLoops) {
  for (const char* scenario : {"products", "vectors", "matrices", "stream", "overwritten"})
    expectPasses("libraries.cu", scenario);
}

TEST_F(StandInBreadth, NamesMistakesInCallsOfCublas) {
  const auto expectMistake = [&](const std::string& scenario, FindingKind kind, const std::string& words) {
    expectNames("libraries.cu", scenario, kind, '"' + scenario + '"', words);
  };
  expectMistake("leading", FindingKind::Refused, "lda is 3, but A is stored with 4 rows");
  EXPECT_EQ(record.firstError, "CUBLAS_STATUS_INVALID_VALUE");
  EXPECT_THAT(findingOf(FindingKind::UncheckedError).message, HasSubstr("cublasSgemm fails with CUBLAS_STATUS_"));
  expectMistake("overrun", FindingKind::OutOfBounds, "needs 64 bytes");
  expectMistake("host-vector", FindingKind::HostPointer, "cublasSaxpy's x");
  expectMistake("device-result", FindingKind::DevicePointer, "pointer mode");
  expectMistake("unwritten", FindingKind::UninitializedRead, "reads C from 'fresh'");
  expectMistake("no-handle", FindingKind::Refused, "not from cublasCreate");
  expectMistake("race", FindingKind::StreamRace, "cublasSscal");
}

TEST_F(StandInBreadth, CublasSpendsTheKernelsTime) {
  budgetSeconds = 1e-9;
  run("libraries.cu", {"vectors"});
  EXPECT_THAT(record.observed.leftOut, HasSubstr("ended at cublasSnrm2"));
  EXPECT_EQ(ending.output + complaints(), "");
}

TEST_F(StandInBreadth, AnyOtherFunctionIsUnsupportedByName) {
  for (const std::string name :
       {"cublasSrotg", "cuModuleLoad", "cuMemAlloc", "curandCreateGenerator", "cudaIpcCloseMemHandle"}) {
    run("libraries.cu", {name});
    EXPECT_THAT(record.unsupported, HasSubstr(name + " on line " + std::to_string(lineWith('"' + name + '"'))));
    EXPECT_EQ(ending.output + complaints(), "");
  }
}

TEST_F(StandInBreadth, SoIsOneOfALibraryThatLooksForTheDriver) {
  if (!program::toolchainFor(card).nvcc.library("cufft")) GTEST_SKIP() << "This toolkit has no cuFFT.";
  run("fourier.cu", {});
  EXPECT_THAT(record.unsupported, HasSubstr("cufftPlan1d on line 6"));
}

}  // namespace
}  // namespace launchlab::test
