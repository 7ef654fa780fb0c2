#include "core/base/files.h"
#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/real_gpus.h"

namespace launchlab::test {
using nlohmann::json;
namespace {

std::string nameOfCase(const testing::TestParamInfo<std::string>& test) { return testName(test.param); }

}  // namespace

class ProgramCase : public testing::TestWithParam<std::string> {
 protected:
  static std::string file() { return dataPath("cases/programs/" + GetParam() + "/case.toml"); }
};
INSTANTIATE_TEST_SUITE_P(All, ProgramCase, testing::ValuesIn(caseNames("programs")), nameOfCase);

TEST_P(ProgramCase, PassesTheCheck) {
  const json answer = askLaunchlab({"check", file(), "--device", "H100 SXM"});
  EXPECT_EQ(answer["status"], "ok") << answer;
}

TEST_P(ProgramCase, VerifiesOnTheSimulatorOnEveryCardThatCanRunIt) {
  for (const std::string card : {"H100 SXM", "T4", "5090"}) {
    const std::set<std::string> beyondAT4{"atomics-all", "large-shared-knapsack", "half-and-bfloat16", "partial-warps",
                                          "warp-vote-match-reduce"};
    if (card == "T4" && beyondAT4.contains(GetParam())) continue;
    const json answer = askLaunchlab({"run", file(), "--on", "sim", "--device", card});
    EXPECT_EQ(answer["status"], "ok") << answer["message"] << answer["findings"] << card;
    EXPECT_EQ(answer["verified"], "full");
    EXPECT_THAT(kindsOf(answer, "warning"), IsEmpty());
  }
}

TEST_P(ProgramCase, VerifiesOnAGpu) {
  SKIP_WITHOUT_GPU();
  const json answer = askLaunchlab({"run", file(), "--on", "gpu"});
  EXPECT_EQ(answer["status"], "ok") << answer;
  EXPECT_EQ(answer["verified"], "full");
}

class FaultCase : public testing::TestWithParam<std::string> {
 protected:
  static std::string file(const std::string& name) { return dataPath("cases/faults/" + GetParam() + "/" + name); }
  static json verdict() { return json::parse(readFile(file("verdict.json"))); }
  static std::string recordedAnswer() { return verdict()["h100"]; }
};
INSTANTIATE_TEST_SUITE_P(All, FaultCase, testing::ValuesIn(caseNames("faults")), nameOfCase);

TEST_P(FaultCase, TheCheckRejectsJustWhatAnH100Did) {
  const json broken = askLaunchlab({"check", file("broken.toml"), "--device", "H100 SXM"});
  if (recordedAnswer().starts_with("rejected"))
    EXPECT_EQ(verdict()["kind"], kindsOf(broken).at(0));
  else
    EXPECT_EQ(broken["status"], "ok") << broken;
  EXPECT_EQ(askLaunchlab({"check", file("fixed.toml"), "--device", "H100 SXM"})["status"], "ok");
}

TEST_P(FaultCase, HasTheSameFindingsOnAnyNumberOfCores) {
  const auto findingsOn = [](const char* cores) {
    const ScopedVariable setting("LAUNCHLAB_SIM_CORES", cores);
    return askLaunchlab({"run", file("broken.toml"), "--on", "sim", "--device", "H100 SXM", "--no-timing"})["findings"];
  };
  const json inOrder = findingsOn("0");
  EXPECT_EQ(findingsOn("1"), inOrder);
  EXPECT_EQ(findingsOn("16"), inOrder);
}

TEST_P(FaultCase, TheSimulatorBlamesTheCauseFirstAndPassesTheFix) {
  const json broken = askLaunchlab({"run", file("broken.toml"), "--on", "sim", "--device", "H100 SXM"});
  EXPECT_EQ(broken["exit"], 1);
  EXPECT_EQ(broken["findings"][0]["kind"], verdict()["kind"]);
  if (!verdict()["lines"].empty()) {
    EXPECT_THAT(verdict()["lines"], Contains(broken["findings"][0]["line"]));
  }
  EXPECT_EQ(askLaunchlab({"run", file("fixed.toml"), "--on", "sim", "--device", "H100 SXM"})["status"], "ok");
}

TEST_P(FaultCase, AGpuGivesTheRecordedError) {
  SKIP_WITHOUT_GPU();
  EXPECT_EQ(askLaunchlab({"run", file("fixed.toml"), "--on", "gpu"})["status"], "ok");
  if (recordedAnswer().find("CUDA_") == std::string::npos) return;  // the rest depend on luck
  const json broken = askLaunchlab({"run", file("broken.toml"), "--on", "gpu"});
  EXPECT_EQ(broken["status"].get<std::string>() + " " + broken["driver_error"].get<std::string>(), recordedAnswer());
  EXPECT_EQ(verdict()["kind"], kindsOf(broken).at(0));
  EXPECT_THAT(kindsOf(broken, "warning"), Not(Contains("prediction")));
  if (verdict()["kind"] == "assert") {
    EXPECT_THAT(verdict()["lines"], Contains(broken["findings"][0]["line"]));
  }
}

TEST_P(FaultCase, AGpuRunIsNeverCalledOk) {
  SKIP_WITHOUT_GPU();
  const json broken = askLaunchlab({"run", file("broken.toml"), "--on", "gpu", "--timeout", "3"});
  EXPECT_EQ(broken["exit"], 1) << broken;
  EXPECT_EQ(broken["findings"][0]["kind"], verdict()["kind"]);
}

TEST(StructArgument, IsLaidOutByTheCompiler) {
  const TemporaryFolder folder;
  folder.write("k.cu",
               "struct S { char c; float2 p; double* out; short s[2]; };\n"
               "__global__ void k(S s) { s.out[0] = s.c + s.p.x + s.p.y + s.s[0] + s.s[1]; }");
  folder.write("want.txt", "0 4321.5");
  const auto runWith = [&](const std::string& fields) {
    return askLaunchlab(
        {"run",
         folder.write("e.toml",
                      "format = 1\nsource = 'k.cu'\n[buffers.o]\ntype = 'float64'\nshape = 2\nexpect = 'want.txt'\n"
                      "[[launch]]\nkernel = 'k'\nblock = 1\ngrid = 1\nargs = [" +
                          fields + "]")});
  };
  EXPECT_EQ(runWith("[1, [20, 0.5], 'o + 1', [300, 4000]]")["status"], "ok");
  EXPECT_THAT(runWith("[1000, [20, 0.5], 'o', [3, 4]]")["message"],
              HasSubstr("field 0 of the struct cannot hold 1000"));
  EXPECT_THAT(runWith("[1, 2, 3, 'o', 4, 5, 6]")["message"], HasSubstr("does not match the struct"));
}

}  // namespace launchlab::test
