#include "core/base/files.h"
#include "core/experiment/data/npy.h"
#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/real_gpus.h"

namespace launchlab::test {
using namespace experiment;
using nlohmann::json;

/// Each test runs against the fake driver, and against a real GPU where there is one.
class RunCommand : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "fake") m_driver.emplace();
    if (GetParam() == "gpu") SKIP_WITHOUT_GPU();
  }

  static json run(const std::string& experiment, std::vector<std::string> flags = {}) {
    flags.insert(flags.begin(), {"run", experiment});
    return askLaunchlab(flags);
  }

  [[nodiscard]] const TemporaryFolder& folder() const { return m_folder; }

  /// Adds to four integers, in place.
  [[nodiscard]] std::string incrementing(const std::string& buffer,
                                         const std::string& launch = "args = ['v', 1, 4]") const {
    return folder().toyExperiment("[buffers.v]\ntype = 'int32'\nshape = 4\n" + buffer +
                                  "\n[[launch]]\nkernel = 'increment'\nblock = 32\ngrid = 1\n" + launch);
  }

 private:
  TemporaryFolder m_folder;
  std::optional<FakeDriver> m_driver;
};
INSTANTIATE_TEST_SUITE_P(On, RunCommand, testing::Values("fake", "gpu"), [](const auto& test) { return test.param; });

TEST_P(RunCommand, VerifiesAgainstTheBaselineAndTimes) {
  const json answer =
      run(dataPath("toy/scale.toml"), {"--block", "64", "--set", "n=5000", "--set", "factor=3.0", "--cache", "cold"});
  EXPECT_EQ(answer["exit"], 0) << answer;
  EXPECT_EQ(answer["verified"], "full");
  EXPECT_EQ(answer["cuda_error"], "cudaSuccess");
  EXPECT_EQ(answer["driver_error"], "CUDA_SUCCESS");
  EXPECT_EQ(answer["outputs"][0]["right"], 5000);
  EXPECT_EQ(answer["launches"][0]["timing"], "measured");
  EXPECT_EQ(answer["launches"][0]["cache"], "cold");
  EXPECT_GT(answer["launches"][0]["time_us"], 0);
}

TEST_P(RunCommand, AConfigurationComparedWithItselfIsNotVerified) {
  const json answer = run(dataPath("toy/scale.toml"));
  EXPECT_EQ(answer["verified"], "none");
  EXPECT_THAT(kindsOf(answer, "warning"), IsEmpty());
}

TEST_P(RunCommand, UnwrittenElementsShow) {
  const json answer = run(dataPath("toy/scale.toml"), {"--grid", "3"});
  EXPECT_EQ(answer["status"], "wrong-result");
  EXPECT_THAT(kindsOf(answer), ElementsAre("unwritten-output"));
  EXPECT_THAT(answer["findings"][0]["message"], HasSubstr("from y[768] to y[999]"));
}

TEST_P(RunCommand, ABaselineThatLeavesGapsIsBlamedAndNotTrustedThere) {
  const std::string file = folder().toyExperiment(
      "[buffers.x]\ntype = 'float32'\nshape = 100\ninit = 1\n[buffers.y]\ntype = 'float32'\nshape = 100\ninit = "
      "'none'\nexpect = "
      "'baseline'\n"
      "[[launch]]\nkernel = 'scale'\nblock = 32\ngrid = 2\nargs = ['y', 'x', 1, 100]");
  EXPECT_THAT(run(file)["findings"][0]["message"], HasSubstr("scale has 64 threads for 100 elements"));
  const json covered = run(file, {"--grid", "4"});
  EXPECT_EQ(covered["status"], "ok");
  EXPECT_EQ(covered["verified"], "subset");
  EXPECT_EQ(run(file, {"--block", "16"})["outputs"][0]["unwritten"], 32) << "only what the baseline wrote counts";
}

TEST_P(RunCommand, AByteThatEqualsThePoisonIsNotMistakenForIt) {
  folder().write("want.txt", "165 165 165");
  const std::string start =
      "[buffers.p]\ntype = 'uint8'\nshape = 3\ninit = 'none'\nexpect = 'want.txt'\n[[launch]]\nkernel = 'paint'\nblock "
      "= 32\ngrid = 1\n";
  EXPECT_EQ(run(folder().toyExperiment(start + "args = ['p', 165, 3]"))["status"], "ok");
  EXPECT_EQ(run(folder().toyExperiment(start + "args = ['p', 165, 2]"))["outputs"][0]["unwritten"], 1);
}

TEST_P(RunCommand, InPlaceKernelsStayRightThroughTheTimedRepeats) {
  folder().write("want.txt", "1 2 3 4");
  const json answer = run(incrementing("init = 'iota'\nexpect = 'want.txt'\nhost = 'pinned'"));
  EXPECT_EQ(answer["status"], "ok") << answer;
  EXPECT_GT(answer["launches"][0]["samples"], 2);
}

TEST_P(RunCommand, RepeatsCountIterationsAndClearEachTime) {
  folder().write("sum.txt", "0 6 6 6");
  folder().write("last.txt", "3 3 3 3");
  EXPECT_EQ(run(incrementing("expect = 'sum.txt'", "repeat = 4\nargs = ['v + 1', 'iteration', 3]"))["status"], "ok");
  EXPECT_EQ(
      run(incrementing("expect = 'last.txt'", "repeat = 4\nclear = ['v']\nargs = ['v', 'iteration', 4]"))["status"],
      "ok");
}

TEST_P(RunCommand, PreviousKeepsWhatTheLastRunLeft) {
  const std::string saved = folder().path() / "out";
  run(incrementing("init = 'previous'"), {"--runs", "3", "--save-outputs", saved});
  EXPECT_EQ(parseNpy(readFile(saved + "/v.npy")).as<int32_t>(4)[0], static_cast<int32_t>(0xA5A5A5A5 + 3));
}

TEST_P(RunCommand, ALaunchPredictedToFailIsReallyTried) {
  const json answer = run(dataPath("toy/scale.toml"), {"--block", "2048", "--cuda", "12"});
  EXPECT_EQ(answer["status"], "rejected");
  EXPECT_EQ(answer["driver_error"], "CUDA_ERROR_INVALID_VALUE");
  EXPECT_EQ(answer["cuda_error"], "cudaErrorInvalidConfiguration");
  EXPECT_EQ(answer["predicted_error"], answer["cuda_error"]);
  EXPECT_EQ(run(dataPath("toy/scale.toml"), {"--shared", "60000"})["status"], "rejected");
  EXPECT_EQ(run(dataPath("toy/scale.toml"), {"--shared", "60000", "--opt-in"})["status"], "ok");
}

TEST_P(RunCommand, HostMistakesGetThePredictedAnswer) {
  for (const auto& [buffer, kind] :
       {std::pair{"pointer = 'host-array'", "copy-pointer"}, {"copy_bytes = 20", "copy-size"}}) {
    const json answer = run(incrementing(buffer));
    EXPECT_THAT(kindsOf(answer), ElementsAre(kind));
    EXPECT_EQ(answer["driver_error"], "CUDA_ERROR_INVALID_VALUE") << answer;
  }
  const json huge =
      run(folder().toyExperiment("[buffers.v]\ntype = 'int8'\nshape = 1099511627776\n[[launch]]\nkernel = "
                                 "'greet'\nblock = 1\ngrid = 1\nargs = [1]"));
  EXPECT_THAT(kindsOf(huge), ElementsAre("device-memory"));
  EXPECT_EQ(huge["cuda_error"], "cudaErrorMemoryAllocation");

  const json overrun = run(incrementing("host_bytes = 4"));
  EXPECT_EQ(overrun["status"], "fault");
  EXPECT_EQ(overrun["cuda_error"], nullptr);
  EXPECT_EQ(overrun["origin"], "prediction");
}

TEST_P(RunCommand, AShortCopyLeadsTheWrongOutputThatItCauses) {
  folder().write("want.txt", "1 2 3 4");
  const json answer = run(incrementing("init = 'iota'\nexpect = 'want.txt'\ncopy_bytes = 4\nzero_first = true"));
  EXPECT_EQ(answer["findings"][0]["kind"], "copy-size");
  EXPECT_THAT(answer["findings"][1]["message"], HasSubstr("The first is v[1]: 1 instead of 2."));
}

TEST_P(RunCommand, PrintfIsKeptOnceAndOffTheJson) {
  EXPECT_EQ(run(folder().toyExperiment("[[launch]]\nkernel = 'greet'\nblock = 1\ngrid = 1\nargs = [7]"))["printed"],
            "hello 7\n");
}

TEST_P(RunCommand, AnIllegalAddressIsAFault) {
  const json answer = run(dataPath("toy/misbehave.toml"), {"--set", "index=1000000000000"});
  EXPECT_EQ(answer["status"], "fault");
  EXPECT_EQ(answer["cuda_error"], "cudaErrorIllegalAddress");
  EXPECT_THAT(kindsOf(answer), ElementsAre("out-of-bounds"));
}

TEST_P(RunCommand, AFaultingBaselineIsNotBlamedOnTheRun) {
  const json answer =
      run(folder().toyExperiment(
              "[params]\ni = 1000000000000\n[buffers.v]\ntype = 'int32'\nshape = 1\nexpect = 'baseline'\n"
              "[[launch]]\nkernel = 'misbehave'\nblock = 1\ngrid = 1\nargs = ['v', 'i', 0]"),
          {"--set", "i=0"});
  EXPECT_EQ(answer["status"], "ok");
  EXPECT_EQ(answer["verified"], "none");
  EXPECT_THAT(kindsOf(answer, "warning"), ElementsAre("baseline"));
}

TEST_P(RunCommand, ASlowKernelTimesOut) {
  const json answer = run(dataPath("toy/misbehave.toml"), {"--set", "milliseconds=4000", "--timeout", "0.3"});
  EXPECT_EQ(answer["status"], "timeout");
  EXPECT_EQ(answer["exit"], 1);
  EXPECT_THAT(kindsOf(answer), ElementsAre("timeout"));
}

TEST_P(RunCommand, BadDataNamesItsFile) {
  folder().write("short.txt", "1 2 3");
  EXPECT_THAT(run(incrementing("init = 'short.txt'"))["message"], HasSubstr("short.txt: it holds 3 values"));
  EXPECT_THAT(run(incrementing("expect = 'gone.npy'"))["message"],
              AllOf(HasSubstr("buffers.v"), HasSubstr("gone.npy")));
  EXPECT_THAT(run(incrementing("init = 'generator:viterbi/sequence'"))["message"],
              HasSubstr("Did you mean 'viterbi/sequences'?"));
}

TEST(RunOnFakeDriver, ADisagreementIsShownAndTheDeviceHasTheLastWord) {
  const FakeDriver driver;  // it does not limit grid.y
  const json answer = askLaunchlab({"run", dataPath("toy/misbehave.toml"), "--grid", "1,70000"});
  EXPECT_EQ(answer["status"], "ok");
  EXPECT_EQ(answer["predicted_error"], "cudaErrorInvalidValue");
  EXPECT_THAT(kindsOf(answer, "warning"), ElementsAre("grid-dim", "prediction"));
}

}  // namespace launchlab::test
