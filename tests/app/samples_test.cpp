#include "core/cuda/device/catalogue.h"
#include "core/engine/sweep/provenance.h"
#include "core/engine/sweep/sweep_file.h"
#include "core/experiment/sample_index.h"
#include "core/experiment/sources.h"
#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/real_gpus.h"

namespace launchlab::test {
using namespace cuda;
using namespace experiment;
using namespace engine;
using nlohmann::json;
namespace {

std::vector<Scenario> allScenarios() {
  std::vector<Scenario> scenarios;
  for (const Sample& sample : builtInSamples())
    scenarios.insert(scenarios.end(), sample.scenarios.begin(), sample.scenarios.end());
  return scenarios;
}

bool isFoundByRunning(const std::string& kind) {
  return kind.ends_with("-race") || kind == "mismatch" || kind == "unwritten-output" || kind == "out-of-bounds" ||
         kind == "barrier-divergence";
}

}  // namespace

TEST(SamplesCommand, ListsEveryScenario) {
  const json samples = askLaunchlab({"samples"})["samples"];
  EXPECT_EQ(samples.size(), 31U);
  EXPECT_EQ(samples[0]["name"], "viterbi/as-reported");
  EXPECT_EQ(samples[16]["name"], "itemsets/fixed");
  EXPECT_THAT(runLaunchlab({"samples"}).out, HasSubstr("itemsets/missing-barrier"));
}

TEST(SamplesCommand, EachShippedMeasurementIsOfTheSampleAsItIsNow) {
  for (const Sample& sample : builtInSamples()) {
    const Scenario& working = sample.scenarios.back();
    const SweepResult measured = loadSweep(std::filesystem::path(working.path).replace_extension("h100.json"));
    const ExperimentFile file = loadExperiment(working.name);
    const Experiment experiment = parseExperiment(file);
    EXPECT_FALSE(measured.origin.estimated);
    EXPECT_TRUE(measured.best);
    EXPECT_EQ(measured.origin.sourceHash, sourceHashOf(loadSources(experiment), resolve(experiment, defaultCard())))
        << working.name;
    EXPECT_EQ(measured.axes, SweepSpace({.file = file, .device = defaultCard()}, {}).axes()) << working.name;
  }
}

class SampleScenario : public testing::TestWithParam<Scenario> {};
INSTANTIATE_TEST_SUITE_P(All, SampleScenario, testing::ValuesIn(allScenarios()),
                         [](const auto& test) { return testName(test.param.name); });

TEST_P(SampleScenario, TheCheckGivesItsDocumentedFinding) {
  const FakeDriver driver("no-gpu");
  const json answer = askLaunchlab({"check", GetParam().name});
  if (GetParam().finding.empty() || isFoundByRunning(GetParam().finding)) {
    EXPECT_EQ(answer["status"], "ok") << answer;
  } else {
    EXPECT_EQ(answer["findings"][0]["kind"], GetParam().finding);
    EXPECT_THAT(answer["findings"][0]["fixes"], Not(IsEmpty()));
  }
}

TEST_P(SampleScenario, TheSimulatorGivesItsDocumentedOutcome) {
  const FakeDriver driver("no-gpu");
  const json answer = askLaunchlab({"run", GetParam().name, "--runs", "2"});
  EXPECT_EQ(answer["exit"], GetParam().finding.empty() ? 0 : 1) << answer;
  if (GetParam().finding.empty())
    EXPECT_NE(answer["verified"], "none");
  else
    EXPECT_EQ(answer["findings"][0]["kind"], GetParam().finding);
}

TEST(SamplesOnAGpu, TheWrongOnesGiveWrongOutput) {
  SKIP_WITHOUT_GPU();
  for (const char* name : {"viterbi/thread-per-cell", "shapelets/index-wrap", "volume/missing-sizeof",
                           "itemsets/as-reported", "vector-add/short-grid", "reduction/missing-barrier"})
    EXPECT_EQ(askLaunchlab({"run", name, "--no-timing"})["status"], "wrong-result") << name;
  // The second run is right by what the first left behind, which only the checks can tell.
  EXPECT_EQ(askLaunchlab({"run", "itemsets/as-reported", "--runs", "2"})["status"], "hazard");
  EXPECT_EQ(askLaunchlab({"run", "itemsets/as-reported", "--runs", "2", "--no-checks"})["status"], "ok");
}

TEST(SamplesOnAGpu, TheFixedOnesAreRightForAnyBlock) {
  SKIP_WITHOUT_GPU();
  for (const std::string sample : {"viterbi", "shapelets", "volume", "similarity", "itemsets"}) {
    for (const char* block : {"77", "5,3,2", "32,32"}) {
      const json answer = askLaunchlab({"run", sample + "/fixed", "--block", block, "--no-timing"});
      EXPECT_EQ(answer["status"], "ok") << answer;
      EXPECT_NE(answer["verified"], "none");
    }
  }
}

}  // namespace launchlab::test
