#include <set>

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/experiment/fragment/error_causes.h"
#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/real_gpus.h"

namespace launchlab::test {
using namespace experiment;
using nlohmann::json;
namespace {

class ExplainCommand : public testing::Test {
 protected:
  FakeDriver m_driver{"no-gpu"};
  TemporaryFolder m_folder;
  ScopedVariable m_config{"XDG_CONFIG_HOME", m_folder.path()};
};

/// Types the command that the user is told to copy.
json answerTo(const Cause& cause, const std::vector<std::string>& more) {
  const std::string command = cause.command();
  const std::vector<std::string_view> parts = split(command, ' ');
  std::vector<std::string> words(parts.begin() + 1, parts.end());
  words.insert(words.end(), more.begin(), more.end());
  return askLaunchlab(words);
}

}  // namespace

TEST_F(ExplainCommand, ChecksALaunch) {
  const json answer = askLaunchlab({"explain", "k<<<256, 200, 110082>>>(...)"});
  EXPECT_EQ(answer["exit"], 1);
  EXPECT_EQ(answer["status"], "rejected");
  EXPECT_THAT(kindsOf(answer["launches"][0]["check"]), ElementsAre("shared-opt-in"));
  EXPECT_THAT(runLaunchlab({"explain", "scan<<<256, 200, 110082>>>(...)"}).out,
              HasSubstr("cudaFuncSetAttribute(scan, "));
  EXPECT_EQ(askLaunchlab({"explain", "k<<<1, 1024>>>()"})["exit"], 0);
  const json old = askLaunchlab({"explain", "k[1, 1024](a)", "--device", "8800", "--cuda", "12"});
  EXPECT_EQ(old["launches"][0]["check"]["cuda_error"], "cudaErrorInvalidConfiguration");
}

TEST_F(ExplainCommand, AQuotedErrorLeadsAndALaunchThatPassesPromisesNothing) {
  const std::string post = "I get an illegal memory access was encountered from\nk<<<4, 256>>>(a);";
  EXPECT_THAT(runLaunchlab({"explain", post}).out,
              AllOf(testing::StartsWith("cudaErrorIllegalAddress"), HasSubstr("do not explain the error"),
                    testing::Not(HasSubstr("will launch"))));
  EXPECT_THAT(askLaunchlab({"explain", post})["launches"][0]["check"]["message"], HasSubstr("do not explain"));
}

TEST_F(ExplainCommand, JudgesAllocationsAndCopiesWithNoLaunch) {
  const std::string post = "invalid argument\ncudaMalloc(&d, 100);\ncudaMemcpy(d, h, 400, cudaMemcpyHostToDevice);";
  const json answer = askLaunchlab({"explain", post});
  EXPECT_EQ(answer["exit"], 1);
  EXPECT_THAT(kindsOf(answer), ElementsAre("copy-size"));
  EXPECT_EQ(answer["errors"][0]["causes"][0]["finding"], "copy-size");
  EXPECT_THAT(runLaunchlab({"explain", post}).out, testing::StartsWith("Allocations and copies\nerror [copy-size]"));
  EXPECT_THAT(runLaunchlab({"explain", "cudaMalloc(&d, 100);"}).out, HasSubstr("No mistake shows"));
}

TEST_F(ExplainCommand, AsksForWhatTheTextLeavesOpen) {
  const Output asked = runLaunchlab({"explain", "k<<<n / 256, block>>>(a)"});
  EXPECT_EQ(asked.exitCode, 2);
  EXPECT_THAT(asked.out, AllOf(HasSubstr("--set n=VALUE"), HasSubstr("--set block=VALUE")));
  const json answer = askLaunchlab({"explain", "k<<<n / 256, block>>>(a)", "--set", "n=200", "--set", "block=32,8"});
  EXPECT_THAT(kindsOf(answer["launches"][0]["check"]), ElementsAre("zero-dim"));
  EXPECT_EQ(answer["launches"][0]["check"]["launches"][0]["block"], json({32, 8, 1}));
  const Output nothing = runLaunchlab({"explain", "good", "morning"});
  EXPECT_EQ(nothing.exitCode, 2);
  EXPECT_THAT(nothing.err, HasSubstr("Nothing in the text was recognised"));
}

TEST_F(ExplainCommand, ReadsWordsAFileOrStandardInput) {
  EXPECT_THAT(runLaunchlab({"explain", "invalid", "argument"}).out,
              AllOf(HasSubstr("launchlab check mistakes/zero-dim --cuda 13"), HasSubstr("launchlab watch")));
  const std::string post = dataPath("pasted/question.txt");
  const json answer = askLaunchlab({"explain", post});
  EXPECT_EQ(answer["errors"][0]["causes"][0]["finding"], "block-threads");
  FILE* pipe = popen(
      ("'" + (programDirectory() / "launchlab").string() + "' explain - --json > '" + m_folder.write("out", "") + "'")
          .c_str(),
      "w");
  fputs(readFile(post).c_str(), pipe);
  pclose(pipe);
  EXPECT_EQ(json::parse(readFile(m_folder.path() / "out"))["launches"], answer["launches"]);
}

TEST_F(ExplainCommand, ACardIsKeptUsedAndRemoved) {
  const std::string query = dataPath("pasted/rtx3070.txt");
  EXPECT_EQ(askLaunchlab({"explain", query})["cards"][0]["sms"], 46);
  EXPECT_EQ(askLaunchlab({"check", "--device", "my 3070"})["exit"], 2);
  EXPECT_THAT(runLaunchlab({"devices", "--add", query}).out, HasSubstr("Saved My GeForce RTX 3070"));
  m_folder.write("launchlab/cards/broken.json", "{");
  EXPECT_THAT(runLaunchlab({"devices"}).out, AllOf(HasSubstr("Your cards"), HasSubstr("broken.json")));
  EXPECT_EQ(askLaunchlab({"devices"})["devices"].back()["own"], true);
  const json check = askLaunchlab({"check", "--device", "my 3070", "--shared", "110082", "--opt-in"});
  EXPECT_EQ(check["findings"][0]["limit"], 101'376);
  const json run = askLaunchlab({"run", "vector-add/fixed", "--device", "my 3070"});
  EXPECT_EQ(run["status"], "ok");
  EXPECT_EQ(run["device"], "My GeForce RTX 3070");
  EXPECT_EQ(run["launches"][0]["timing"], "estimated");
  // 120 MB at its own 448 GB/s, and not at the 936 of the catalogue's card of that architecture.
  EXPECT_GT(run["launches"][0]["time_us"], 120e6 / 448.1e3);
  EXPECT_EQ(askLaunchlab({"devices", "--remove", "3090"})["exit"], 2);
  EXPECT_EQ(askLaunchlab({"devices", "--remove", "3070"})["removed"], "My GeForce RTX 3070");
  EXPECT_EQ(askLaunchlab({"devices"})["devices"].back()["own"], false);
  EXPECT_THAT(runLaunchlab({"devices", "--add", dataPath("pasted/question.txt")}).err,
              HasSubstr("question.txt: no output"));
}

TEST_F(ExplainCommand, ACardOfAnyCapabilityRuns) {
  for (const std::string capability : {"1.3", "3.2", "8.8", "10.1", "14.0"}) {
    const std::string file = m_folder.write("q.txt", "CUDA Capability Major/Minor version number: " + capability);
    const json added = askLaunchlab({"devices", "--add", file});
    const json run = askLaunchlab({"run", "vector-add/fixed", "--device", added["added"][0]["name"]});
    EXPECT_EQ(run["status"], "ok") << capability << run;
    EXPECT_GT(run["launches"][0]["blocks_per_sm"], 0) << capability;
  }
}

TEST_F(ExplainCommand, EachCausesSampleGivesItsFindingAndItsError) {
  std::set<std::string> used{"mistakes/pasted"};
  for (const KnownError& error : knownErrors()) {
    for (const Cause& cause : error.causes) {
      if (cause.sample.empty()) continue;
      used.insert(cause.sample);
      const json answer = answerTo(cause, {});
      EXPECT_EQ(answer.value("/findings/0/kind"_json_pointer, ""), cause.finding) << cause.command() << answer;
      // The simulator does not claim to know whether a GPU would notice these.
      if (!error.name.empty() && cause.finding != "out-of-bounds" && cause.finding != "timeout") {
        EXPECT_EQ(answer["cuda_error"], error.name) << cause.command();
      } else if (answer["status"] == "invalid") {
        EXPECT_THAT(answer["message"], HasSubstr(error.wordings[0]));
      }
    }
  }
  for (const auto& file : std::filesystem::directory_iterator(resourceDirectory() / "samples" / "mistakes")) {
    if (file.path().extension() != ".toml") continue;
    EXPECT_THAT(used, Contains("mistakes/" + file.path().stem().string()));
  }
}

TEST(ErrorSamplesOnAGpu, TheKernelFaultsGiveTheirErrors) {
  SKIP_WITHOUT_GPU();
  for (const KnownError& error : knownErrors()) {
    for (const Cause& cause : error.causes) {
      const bool onlyOnOldCards = error.name == "cudaErrorLaunchFailure" && cause.finding == "out-of-bounds";
      if (!cause.needsRun || error.name.empty() || cause.finding == "timeout" || onlyOnOldCards) continue;
      EXPECT_EQ(answerTo(cause, {"--on", "gpu", "--no-timing"})["cuda_error"], error.name) << cause.command();
    }
  }
}

TEST_F(ExplainCommand, AReportDoesNotCreditTheCatalogueWithAPastedCard) {
  ASSERT_EQ(runLaunchlab({"devices", "--add", dataPath("pasted/rtx3070.txt")}).exitCode, 0);
  const std::string report = m_folder.path() / "post.txt";
  runLaunchlab({"check", "--device", "my 3070", "--report", report});
  EXPECT_THAT(readFile(report), HasSubstr("My GeForce RTX 3070 (from its deviceQuery)"));
}

}  // namespace launchlab::test
