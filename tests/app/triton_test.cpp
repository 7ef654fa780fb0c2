#include "core/base/files.h"
#include "core/base/text.h"
#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
using nlohmann::json;
namespace {

json runTriton(const std::string& experiment, std::vector<std::string> more = {}) {
  more.insert(more.begin(), {"run", dataPath("triton/" + experiment), "--on", "sim", "--device", "sm_90"});
  return askLaunchlab(std::move(more));
}

int pythonLineWith(const std::string& part) {
  const std::string text = readFile(dataPath("triton/kernels.py"));
  return 1 + static_cast<int>(std::ranges::count(text.substr(0, text.find(part)), '\n'));
}

TEST(Triton, AMissingMaskIsNamedOnItsPythonLine) {
  const json answer = runTriton("add.toml");
  const json& finding = answer["findings"][0];
  EXPECT_EQ(finding["kind"], "out-of-bounds") << answer;
  EXPECT_EQ(finding["file"], canonicalName(dataPath("triton/kernels.py")));
  EXPECT_EQ(finding["line"], pythonLineWith("lacks its mask"));
  EXPECT_THAT(runLaunchlab({"run", dataPath("triton/add.toml"), "--on", "sim", "--device", "sm_90"}).out,
              HasSubstr("kernels.py:" + std::to_string(pythonLineWith("lacks its mask"))));
  EXPECT_EQ(runTriton("add.toml", {"--set", "n=1024"})["status"], "ok");
}

TEST(Triton, ThreadsThatShareAnElementDoNotRaceButProgramsDo) {
  const json answer = runTriton("softmax.toml");
  EXPECT_EQ(answer["status"], "ok") << answer;
  EXPECT_THAT(kindsOf(answer, "warning"), IsEmpty());
  const json twice = runTriton("softmax.toml", {"--grid", "3,2"});
  ASSERT_THAT(kindsOf(twice), testing::Contains("global-race"));
  EXPECT_EQ(twice["findings"][0]["line"], pythonLineWith("tl.store(total"));
  EXPECT_THAT(twice["findings"][0]["message"], HasSubstr("tl.atomic_add"));
}

TEST(Triton, TheCostsOfItsLibraryGoToTheLineThatCallsIt) {
  std::map<int, uint64_t> instructions;
  const json answer = runTriton("softmax.toml");
  for (const json& cost : answer["lines"]) {
    EXPECT_THAT(cost["file"], testing::EndsWith("kernels.py"));
    instructions[cost["line"]] = cost["instructions"];
  }
  EXPECT_GT(instructions[pythonLineWith("tl.max(row)")], 2 * instructions[pythonLineWith("row = tl.load")]);
}

TEST(Triton, MultipliesThroughMapsFromTheHostAndFromTheKernel) {
  const json answer = runTriton("matmul.toml");
  EXPECT_EQ(answer["status"], "ok") << answer;
  EXPECT_THAT(kindsOf(answer, "warning"), IsEmpty());
  EXPECT_EQ(runTriton("matmul.toml", {"--set", "swizzle=0"})["status"], "wrong-result");
  EXPECT_THAT(runTriton("matmul.toml", {"--set", "swizzle=3"})["message"],
              HasSubstr("args[0]: its swizzle must be 0, 32, 64 or 128."));
  EXPECT_GT(runTriton("matmul.toml", {"--estimate"})["launches"][0]["time_us"], 0);
}

TEST(Triton, ADraftTakesItsSharedMemoryFromTheMetadata) {
  const TemporaryFolder folder;
  const std::string source = folder.write("softmax.ptx", readFile(dataPath("triton/softmax.ptx")));
  folder.write("softmax.json", R"({"num_warps": 4, "shared": 50000})");
  ASSERT_EQ(runLaunchlab({"new", source}, folder.path()).exitCode, 0);
  EXPECT_THAT(readFile(folder.path() / "softmax.toml"),
              AllOf(HasSubstr("shared = 50000"), HasSubstr("opt_in = true"), Not(HasSubstr("arg4"))));
}

}  // namespace
}  // namespace launchlab::test
