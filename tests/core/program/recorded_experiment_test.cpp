#include "core/program/watch/recorded_experiment.h"

#include "core/base/files.h"
#include "core/cuda/device/catalogue.h"
#include "core/engine/run/pipeline.h"
#include "core/experiment/recorded.h"
#include "core/program/watch/judge_trace.h"
#include "tests/core/program/trace_files.h"
#include "tests/support/matchers.h"
// After GoogleTest, which it builds on.
#include <rapidcheck/gtest.h>

namespace launchlab::test {
using namespace cuda;
using namespace experiment;
using namespace engine;
using namespace program;
namespace {

/// With no executor, so nothing can be compiled.
Result predictionOf(const ExperimentFile& file, const Device& card, const Edits& edits = {}) {
  const Pipeline pipeline({.file = file, .edits = edits, .device = card}, file);
  return pipeline.predict(pipeline.prepare({}, ProblemSize::Full));
}

}  // namespace

TEST(RecordedExperiment, IsJudgedAsTheWatchedLaunchWas) {
  for (const std::filesystem::path& file : traceFiles()) {
    const Trace trace = loadTrace(file);
    const Result watched = judgeTrace(trace);
    for (size_t index = 0; index < trace.launches.size(); ++index) {
      const Result result = predictionOf(experimentOfLaunch(trace, index), trace.gpus[trace.launches[index].gpu]);
      ASSERT_EQ(result.launches.size(), 1) << file;
      EXPECT_EQ(result.launches[0].config, watched.launches[index].config) << file;
      EXPECT_EQ(result.launches[0].facts, watched.launches[index].facts) << file;
      EXPECT_EQ(result.launches[0].occupancy.blocksPerSm, watched.launches[index].occupancy.blocksPerSm) << file;
    }
  }
}

TEST(RecordedExperiment, IsOneFileThatStandsAlone) {
  const TemporaryFolder cache;
  const ScopedVariable home("XDG_CACHE_HOME", cache.path());
  const ExperimentFile file = experimentOfLaunch(loadTrace(dataPath("traces/registers.json")), 0);
  EXPECT_TRUE(isRecordedExperiment(file.path));
  EXPECT_EQ(readFile(file.path), file.text);
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(file.path.parent_path())), 1);
  EXPECT_EQ(predictionOf({"elsewhere/copy.toml", file.text}, defaultCard()).launches.at(0).facts.registers, 108);
}

TEST(RecordedExperiment, TakesACapOnRegistersAtItsWord) {
  const Trace trace = loadTrace(dataPath("traces/registers.json"));
  const ExperimentFile file = experimentOfLaunch(trace, 0);
  const auto cappedAt = [&](const char* registers) {
    return predictionOf(file, trace.gpus[0], {{{"compiler"}, "max_registers", registers}});
  };
  EXPECT_EQ(cappedAt("200").status, Status::Rejected);
  EXPECT_EQ(cappedAt("200").launches.at(0).facts.registers, 108);
  EXPECT_EQ(cappedAt("64").status, Status::Ok);
  EXPECT_EQ(cappedAt("64").launches.at(0).facts.registers, 64);
}

TEST(RecordedExperiment, ABadTableIsRefusedWithItsPlace) {
  const auto complaintAbout = [](const std::string& lines) {
    const std::string text = "format = 1\nlaunch = [{ kernel = 'k', grid = 1, block = 1 }]\n" + lines;
    return complaintOf([&] { parseExperiment({"e.toml", text}); });
  };
  for (const std::string value : {"-1", "4294967296", "'many'", "1.5"})
    EXPECT_THAT(complaintAbout("[recorded]\nregisters = " + value),
                HasSubstr("e.toml:4: recorded.registers: expected"));
  EXPECT_THAT(complaintAbout("[recorded]\nregister = 1"), HasSubstr("Did you mean 'registers'?"));
  EXPECT_THAT(complaintAbout("source = 'k.cu'\n[recorded]"), AllOf(HasSubstr("e.toml:4"), HasSubstr("'source'")));
  EXPECT_THAT(complaintAbout(""), HasSubstr("source"));
}

TEST(RecordedExperiment, RealPtxIsNeverTakenForARecord) {
  const TemporaryFolder folder;
  EXPECT_FALSE(recordedInComments(folder.write("recorded.ptx", "// registers = 8\n.version 8.0\n")));
  EXPECT_FALSE(recordedInComments(folder.path() / "missing.ptx"));
  EXPECT_FALSE(recordedInComments(folder.path() / "."));
}

RC_GTEST_PROP(RecordedExperiment, KeepsAnyLaunch, ()) {
  const auto number = [] { return uint64_t{*rc::gen::arbitrary<uint32_t>()}; };
  const auto flag = [] { return *rc::gen::arbitrary<bool>(); };
  const auto size = [] { return Dim3{*rc::gen::nonZero<uint16_t>(), *rc::gen::nonZero<uint8_t>(), 1}; };
  Launch launch{
      .kernel = *rc::gen::element<std::string>("k", "a::b<float, (char)34>", "\"\\"),
      .config = {.grid = {number(), number(), number()},
                 .block = {number(), number(), number()},
                 .shared = number(),
                 .optIn = flag(),
                 .cooperative = flag(),
                 .nonPortableCluster = flag()},
      .facts = {.registers = number(), .staticShared = number(), .maxThreads = number(), .localBytes = number()}};
  if (flag()) launch.config.carveout = *rc::gen::inRange(0, 101);
  if (flag()) launch.config.cluster = size();
  if (flag()) launch.facts.requiredCluster = size();
  const Experiment experiment = parseExperiment({"e.toml", recordedExperimentText(launch, "sm_90")});
  const LaunchPlan read = resolve(experiment, defaultCard()).launches.at(0);
  RC_ASSERT((Launch{read.kernel, read.config(), experiment.recorded.value()} == launch));
}

}  // namespace launchlab::test
