#include <csignal>
#include <thread>

#include "core/base/files.h"
#include "core/base/text.h"
#include "tests/support/command.h"
#include "tests/support/encoded.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/real_gpus.h"

namespace launchlab::test {
using nlohmann::json;

namespace {

json sweep(const std::string& experiment, std::vector<std::string> flags = {}) {
  flags.insert(flags.begin(), {"sweep", experiment});
  return askLaunchlab(flags);
}

std::vector<std::string> column(const json& answer, const char* key) {
  std::vector<std::string> cells;
  for (const json& point : answer.at("points")) cells.push_back(point.value(key, ""));
  return cells;
}

std::set<json> distinctPoints(const json& answer) {
  std::set<json> values;
  for (const json& point : answer.at("points")) values.insert(point["values"]);
  return values;
}

}  // namespace

/// Each test runs on the fake driver, on the simulator, and on a real GPU where there is one.
class SweepCommand : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() != "gpu") m_driver.emplace(GetParam() == "fake" ? "" : "no-gpu");
    if (GetParam() == "gpu") SKIP_WITHOUT_GPU();
  }

  static bool measures() { return GetParam() != "simulator"; }
  [[nodiscard]] const TemporaryFolder& folder() const { return m_folder; }
  [[nodiscard]] std::string file(const char* name) const { return folder().path() / name; }

  /// A GPU's waits must end by themselves. On the simulator one of 4000 is a hang, and any other too long to end.
  [[nodiscard]] std::string misbehaving(const std::string& table) const {
    std::string experiment = folder().toyExperiment(
        "[params]\nindex = 0\nwait = 0\n[buffers.out]\ntype = 'int32'\nshape = 4\n[[launch]]\nkernel = 'misbehave'\n"
        "block = 1\ngrid = 1\nargs = ['out', 'index', 'wait']\n[sweep]\n" +
        table);
    if (!measures())
      folder().write(
          "toy.cu",
          "__global__ void misbehave(volatile int* out, long long index, long long wait) {\n"
          "  while (wait == 4000 && out[0] == 0) ++out[1];\n"
          "  for (size_t x = wait; x != 0; x = x * 6364136223846793005 + 1) out[1] = x;\n  out[index] = 1;\n}");
    return experiment;
  }

 private:
  TemporaryFolder m_folder;
  std::optional<FakeDriver> m_driver;
};
INSTANTIATE_TEST_SUITE_P(On, SweepCommand, testing::Values("fake", "simulator", "gpu"),
                         [](const auto& test) { return test.param; });

TEST_P(SweepCommand, WithNoTableVerifiesEveryBlockSizeAndPicksTheFastest) {
  const json answer = sweep(dataPath("toy/scale.toml"), {"--verify-all", "--output", file("s.csv")});
  ASSERT_EQ(answer["exit"], 0) << answer;
  EXPECT_EQ(column(answer, "verified"), std::vector<std::string>(32, "full"));
  EXPECT_EQ(answer["timing"], measures() ? "measured" : "estimated");
  for (const json& point : answer["points"]) EXPECT_GE(point["time_us"], answer["best"]["time_us"]);
  EXPECT_THAT(answer["best"]["code"], HasSubstr(answer["best"]["values"]["block.x"].dump() + ">>>(y, x, 1.0, 1000);"));
  EXPECT_THAT(answer["compiler"], HasSubstr("NVRTC 1"));
  EXPECT_THAT(readFile(file("s.csv")), testing::StartsWith("block.x,status,time_us,"));
}

TEST_P(SweepCommand, RefusedAndWrongPointsAreRowsAndNeverWin) {
  const json answer = sweep(dataPath("toy/scale.toml"), {"--over", "grid.x=4", "--over", "block.x=2048,32,512,256"});
  EXPECT_THAT(column(answer, "status"), ElementsAre("rejected", "wrong-result", "ok", "ok"));
  EXPECT_THAT(column(answer, "kind"), ElementsAre("block-dim", "unwritten-output", "", ""));
  EXPECT_THAT(answer["points"][0]["reason"], HasSubstr("its limit is 1,024"));
  EXPECT_TRUE(answer["points"][1]["time_us"].is_null());
  EXPECT_EQ(answer["best"]["status"], "ok");
}

TEST_P(SweepCommand, APointThatDoesNotCompileIsARow) {
  const std::string experiment = folder().toyExperiment(
      "[defines]\nSIZE = 1\n[[launch]]\nkernel = 'greet'\nblock = 1\ngrid = 1\nargs = [1]\n[sweep]\nSIZE = [2, 3, 4]");
  folder().write("toy.cu", "static_assert(SIZE % 2 == 0, \"odd\");\n" + readFile(dataPath("toy/toy.cu")));
  const json answer = sweep(experiment);
  EXPECT_THAT(column(answer, "status"), ElementsAre("ok", "invalid", "ok"));
  EXPECT_THAT(answer["points"][1]["reason"], HasSubstr("toy.cu:1"));
  EXPECT_THAT(answer["warnings"].dump(), HasSubstr("no buffer has 'expect'"));
}

TEST_P(SweepCommand, ItGoesOnAfterAFaultAndAHang) {
  const json answer =
      sweep(misbehaving("wait = [4000, 0]\nindex = [100000000000, 1]\nwhere = 'wait == 0 || index == 1'"),
            {"--timeout", "1"});
  EXPECT_THAT(column(answer, "status"), ElementsAre("timeout", "fault", "ok"));
  EXPECT_EQ(answer["exit"], 0);
}

TEST_P(SweepCommand, WithNoGoodPointItExitsAsTheFailureWould) {
  const json answer = sweep(dataPath("toy/scale.toml"), {"--over", "shared=50000,60000"});
  EXPECT_EQ(answer["exit"], 1);
  EXPECT_EQ(answer["status"], "rejected");
  EXPECT_TRUE(answer["best"].is_null());
}

TEST_P(SweepCommand, EveryPointStartsFromTheSameInputs) {
  folder().write("start.txt", "0 1 2 3");
  folder().write("want.txt", "1 2 3 4");
  const json answer = sweep(folder().toyExperiment(
      "[params]\nstep = 1\n[buffers.v]\ntype = 'int32'\nshape = 4\ninit = 'start.txt'\nexpect = "
      "'want.txt'\n[[launch]]\n"
      "kernel = 'increment'\nblock = 32\ngrid = 1\nargs = ['v', 'step', 4]\n[sweep]\nblock = [32, 64]\nstep = [1, 2]"));
  EXPECT_THAT(column(answer, "status"), ElementsAre("ok", "wrong-result", "ok", "wrong-result"));
  EXPECT_THAT(answer["points"][1]["reason"], HasSubstr("v[0]: 2 instead of 1"));
}

TEST_P(SweepCommand, ABaselineThatFailsLeavesAWarning) {
  // The simulator carries on after an overrun, so there the baseline is refused instead.
  const std::string experiment = folder().toyExperiment(
      std::string(measures() ? "[params]\nindex = 100000000000\nthreads = 1" : "[params]\nindex = 0\nthreads = 2048") +
      "\n[buffers.out]\ntype = 'int32'\nshape = 4\nexpect = 'baseline'\n[[launch]]\nkernel = 'misbehave'\n"
      "block = 'threads'\ngrid = 1\nargs = ['out', 'index', 0]\n[sweep]\nindex = [0, 1]\nthreads = 1");
  const json answer = sweep(experiment);
  EXPECT_THAT(column(answer, "verified"), ElementsAre("none", "none"));
  EXPECT_THAT(answer["warnings"].dump(), HasSubstr("the baseline cannot be used"));
}

TEST_P(SweepCommand, ABudgetSearchesAHugeSpaceAndResumingAddsNewPoints) {
  const std::vector<std::string> axes{"--over",          "block=1..1024", "--over",
                                      "shared=0..40000", "--output",      file("s.json")};
  EXPECT_THAT(sweep(dataPath("toy/scale.toml"), axes)["message"], HasSubstr("Give a budget"));
  std::vector<std::string> flags = axes;
  flags.insert(flags.end(), {"--budget-points", "6", "--resume"});
  EXPECT_EQ(sweep(dataPath("toy/scale.toml"), flags)["state"], "out-of-budget");
  EXPECT_EQ(distinctPoints(sweep(dataPath("toy/scale.toml"), flags)).size(), 12);
  EXPECT_GT(distinctPoints(sweep(file("s.json"), {"--budget-seconds", "0.2"})).size(), 12);

  flags.insert(flags.end(), {"--set", "n=77"});
  const std::string before = readFile(file("s.json"));
  EXPECT_THAT(sweep(dataPath("toy/scale.toml"), flags)["message"], HasSubstr("the experiment has changed"));
  EXPECT_EQ(readFile(file("s.json")), before);
}

TEST_P(SweepCommand, OneOfAUtf16ExperimentResumes) {
  folder().write("toy.cu", readFile(dataPath("toy/toy.cu")));
  folder().write("one.txt", readFile(dataPath("toy/one.txt")));
  const std::string wide =
      folder().write("wide.toml", encodedAs("\uFEFF" + readFile(dataPath("toy/scale.toml")), "UTF-16LE"));
  sweep(wide, {"--over", "block=32..64", "--budget-points", "2", "--output", file("s.json")});
  EXPECT_EQ(distinctPoints(sweep(file("s.json"), {"--budget-points", "2"})).size(), 4);
}

TEST_P(SweepCommand, CtrlCKeepsWhatWasMeasuredAndItResumes) {
  const std::string experiment = misbehaving("index = [0, 1, 2, 3]\nwait = [0, 8000]");
  const Output stopped =
      runLaunchlab({"sweep", experiment, "--timeout", "0", "--output", "s.json"}, folder().path(), [&](int process) {
        for (int wait = 0; wait < 600 && !std::filesystem::exists(file("s.json")); ++wait)
          std::this_thread::sleep_for(std::chrono::milliseconds(100));
        kill(-process, SIGINT);
      });
  EXPECT_THAT(stopped.err, HasSubstr("To resume: launchlab sweep s.json"));
  const json kept = json::parse(readFile(file("s.json")));
  EXPECT_EQ(kept["state"], "stopped");
  EXPECT_THAT(column(kept, "status"), ElementsAre("ok"));

  const json resumed = sweep(file("s.json"), {"--timeout", "0.3"});
  EXPECT_EQ(resumed["state"], "finished");
  EXPECT_EQ(resumed["points"].size(), 8);
  EXPECT_EQ(distinctPoints(resumed).size(), 8);
}

TEST_P(SweepCommand, FlagsPinAxesAndReachEveryVariant) {
  const std::string launch = "[[launch]]\nkernel = 'greet'\nblock = 1\ngrid = 1\nargs = ['k']\nwhen = 'version == ";
  const json answer = sweep(folder().toyExperiment("[params]\nversion = 1\nk = 1\n" + launch + "1'\n" + launch +
                                                   "2'\n[sweep]\nversion = [1, 2]\nk = [1, 2]\nwhere = 'k > 1'"),
                            {"--set", "k=7", "--block", "3"});
  ASSERT_EQ(answer["points"].size(), 2) << answer;
  for (const json& point : answer["points"]) {
    EXPECT_EQ(point["values"]["k"], 7);
    EXPECT_EQ(point["block"][0], 3);
  }
}

TEST_P(SweepCommand, AFloatMayBeWrittenAsAWholeNumber) {
  EXPECT_THAT(column(sweep(dataPath("toy/scale.toml"), {"--over", "factor=1.5,3", "--over", "block=64"}), "status"),
              ElementsAre("ok", "ok"));
}

TEST_P(SweepCommand, ChangedDataOrABadSourceLeavesAnEarlierResultAlone) {
  folder().write("start.txt", "0 1 2 3");
  const std::string experiment = folder().toyExperiment(
      "[buffers.v]\ntype = 'int32'\nshape = 4\ninit = 'start.txt'\n[[launch]]\nkernel = 'increment'\nblock = 32\n"
      "grid = 1\nargs = ['v', 1, 4]\n[sweep]\nblock = [32]");
  sweep(experiment, {"--output", file("s.json")});
  const std::string before = readFile(file("s.json"));
  folder().write("start.txt", "4 5 6 7");
  EXPECT_THAT(sweep(file("s.json"))["message"], HasSubstr("a data file has changed"));
  folder().write("toy.cu", "not CUDA");
  EXPECT_EQ(sweep(experiment, {"--output", file("s.json")})["exit"], 2);
  EXPECT_EQ(readFile(file("s.json")), before);
}

TEST(SweepOnTheSimulator, APointIsVerifiedAtTheSizeOfItsTimeOrSaysThatItWasNot) {
  const TemporaryFolder folder;
  const std::string experiment = folder.toyExperiment("");
  folder.write("experiment.toml", readFile(dataPath("toy/scale.toml")) + "\n[simulator]\nn = 100\n");
  EXPECT_THAT(column(sweep(experiment, {"--estimate", "--over", "grid.x=1,5"}), "status"),
              ElementsAre("wrong-result", "ok"));

  const json large = sweep("viterbi/fixed", {"--estimate", "--over", "block=128"});
  EXPECT_EQ(large["size"], "full");
  EXPECT_EQ(large["best"]["verified"], "subset");
  EXPECT_THAT(large["warnings"].dump(), HasSubstr("on a smaller problem only"));
}

TEST(SweepOnAGpu, LeadersAreTimedAgainAndLosersBarely) {
  const FakeDriver driver;  // its launches take 4 µs and 1 ms divided by the block's size
  const json answer = sweep(dataPath("toy/scale.toml"), {"--over", "block=1024,1020,512,32"});
  EXPECT_EQ(answer["best"]["values"]["block"], 1024);
  EXPECT_TRUE(answer["points"][1].value("ties_with_best", false)) << answer;
  EXPECT_FALSE(answer["points"][2].value("ties_with_best", false));
  EXPECT_GE(answer["best"]["samples"], 9);
  EXPECT_EQ(answer["points"][3]["samples"], 2);
}

TEST(SweepOnAGpu, EstimateUsesTheSimulatorEvenSo) {
  const FakeDriver driver;
  const json answer = sweep(dataPath("toy/scale.toml"), {"--estimate", "--over", "block=64"});
  EXPECT_EQ(answer["best"]["timing"], "estimated");
  EXPECT_EQ(sweep(dataPath("toy/scale.toml"), {"--estimate", "--on", "gpu"})["exit"], 2);
}

}  // namespace launchlab::test
