// A program's run on a GPU, with a fake CUPTI in the real one's place.
#include "core/base/files.h"
#include "core/program/gpu/second_opinion.h"
#include "core/program/gpu/watched_record.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
using namespace program;

class RunOnGpu : public testing::Test {
 protected:
  static std::filesystem::path fakes() { return resourceDirectory() / "fake-cupti"; }

  static GpuRun run(std::vector<std::string> steps) {
    const BuiltProgram build{.executable = fakes() / "program", .libraryFolders = {fakes()}};
    steps.insert(steps.begin(), build.executable);
    return runOnGpu({.words = steps, .readable = {fakes()}, .trusted = confinementProblem().has_value()}, build, {},
                    {});
  }

  static std::vector<FindingKind> seriousKindsIn(const GpuRun& run) {
    std::vector<FindingKind> kinds;
    for (const Finding& finding : run.record.observed.findings)
      if (finding.severity != Severity::Advice) kinds.push_back(finding.kind);
    return kinds;
  }

  /// A run on the stand-in that made the same launches, and found this in the first.
  static DeviceRecord simulatedLike(const GpuRun& run, Finding finding) {
    DeviceRecord record{.launches = run.record.launches};
    record.launches[0].arguments = {{"pointer"}};
    finding.launch = 0;
    record.observed.findings = {std::move(finding)};
    return record;
  }

  ScopedVariable m_cupti{"LAUNCHLAB_CUPTI", fakes() / "libcuda.so.1"};
};

TEST_F(RunOnGpu, RecordsStepsLaunchesAndTimes) {
  const GpuRun result =
      run({"malloc=8000", "upload=8000", "launch=256", "launch=256", "launch=64", "sync=0", "free", "exit=4"});
  EXPECT_EQ(result.ending.exitStatus, 4) << result.ending.errorOutput;
  EXPECT_EQ(result.unwatched, "");
  const DeviceRecord& record = result.record;
  std::vector<Step::Kind> kinds;
  for (const Step& step : record.steps) {
    kinds.push_back(step.kind);
    EXPECT_THAT(step.place.file, testing::EndsWith("program.cpp"));
  }
  using enum Step::Kind;
  ASSERT_THAT(kinds, ElementsAre(Allocate, Upload, Launch, Launch, Wait, Free));
  EXPECT_EQ(record.steps[0].call, "cudaMalloc");
  EXPECT_EQ(record.steps[1].bytes, 8000U);
  EXPECT_EQ(record.steps[3].launch, 1);
  EXPECT_EQ(record.launches.at(0).count, 2U);
  EXPECT_EQ(record.launches.at(0).timing.value().spread.median, 12.5);
  EXPECT_THAT(seriousKindsIn(result), IsEmpty());
}

TEST_F(RunOnGpu, HasTheFindingsOfWatching) {
  const GpuRun refused = run({"launch=64", "launch=2048"});
  EXPECT_THAT(seriousKindsIn(refused), ElementsAre(FindingKind::BlockThreads, FindingKind::UncheckedError));
  EXPECT_EQ(refused.record.observed.findings.at(0).launch, 1);
  EXPECT_EQ(refused.record.firstError, "cudaErrorInvalidValue");
  EXPECT_THAT(seriousKindsIn(run({"launch=2048", "check", "launch=1024"})), IsEmpty()) << "it recovered";
  EXPECT_THAT(seriousKindsIn(run({"allocate=9000", "upload=8100"})), ElementsAre(FindingKind::HostOverrun));
  EXPECT_THAT(seriousKindsIn(run({"allocate=64", "touch"})), ElementsAre(FindingKind::DevicePointer));
}

TEST_F(RunOnGpu, TheSimulatorsExactFaultReplacesTheGpus) {
  GpuRun result = run({"launch=64", "sync=700"});
  const Finding exact{
      .kind = FindingKind::SharedSize, .cudaError = "cudaErrorIllegalAddress", .line = 6, .thread = Dim3{}};
  EXPECT_EQ(takeSecondOpinion(result, {}, simulatedLike(result, exact)).checks, engine::Checks::All);
  EXPECT_THAT(seriousKindsIn(result), ElementsAre(FindingKind::SharedSize));
  EXPECT_TRUE(result.record.launches[0].arguments);
  EXPECT_TRUE(result.record.launches[0].timing);
}

TEST_F(RunOnGpu, TheGpuKnowsBetterWhatCudaAnswers) {
  const GpuRun clean = run({"launch=64", "sync=0"});
  const auto kindsAfter = [&](const Finding& finding) {
    GpuRun result = clean;
    takeSecondOpinion(result, {}, simulatedLike(clean, finding));
    return seriousKindsIn(result);
  };
  EXPECT_THAT(kindsAfter({.kind = FindingKind::Registers, .cudaError = "cudaErrorLaunchOutOfResources"}), IsEmpty());
  EXPECT_THAT(kindsAfter({.kind = FindingKind::Assert, .thread = Dim3{}}), IsEmpty());
  EXPECT_THAT(kindsAfter({.kind = FindingKind::Crash}), IsEmpty());
  EXPECT_THAT(kindsAfter({.kind = FindingKind::SharedRace, .thread = Dim3{}}), ElementsAre(FindingKind::SharedRace));
}

TEST_F(RunOnGpu, ASimulationCutShortSaysSoAndLeavesTheRunWhole) {
  GpuRun result = run({"launch=64"});
  DeviceRecord simulated{.launches = result.record.launches, .unsupported = "It lacks cufftPlan1d."};
  const SimulatedReach reach = takeSecondOpinion(result, {}, std::move(simulated));
  EXPECT_EQ(reach.checks, engine::Checks::Spread);
  EXPECT_EQ(reach.note, "It lacks cufftPlan1d.");
  EXPECT_EQ(result.record.unsupported, "");
}

TEST_F(RunOnGpu, SaysWhyItCouldNotWatch) {
  const ScopedVariable missing("LAUNCHLAB_CUPTI", fakes() / "absent.so");
  GpuRun result = run({"launch=64"});
  EXPECT_THAT(takeSecondOpinion(result, {}, {.launches = {{}}}).note, HasSubstr("CUPTI"));
  EXPECT_EQ(result.record.launches.size(), 1U);
}

TEST(WatchedRecord, NamesBuffersAsTheSourceDoes) {
  const TemporaryFolder folder;
  const std::string file = folder.write(
      "a.cu", "CHECK(cudaMalloc((void**)&d_in, n));\ncudaMalloc(&a, 1); cudaMalloc(&b, 1);\ncudaMalloc(out, n & 7);");
  const auto nameOn = [&](int line, const std::vector<std::string>& userFiles) {
    return recordOf({}, {{.call = "cudaFree", .bufferPlace = {file, line}}}, userFiles).steps.at(0).buffer;
  };
  EXPECT_EQ(nameOn(1, {file}), "d_in");
  EXPECT_EQ(nameOn(2, {file}), "");
  EXPECT_EQ(nameOn(3, {file}), "");
  EXPECT_EQ(nameOn(1, {}), "");
}

}  // namespace launchlab::test
