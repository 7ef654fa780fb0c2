// Traces recorded on an H100, and the same programs watched afresh where there is a GPU.
#include <fmt/core.h>

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/program/watch/judge_trace.h"
#include "core/report/trace_report.h"
#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/real_gpus.h"
// After GoogleTest, which it builds on.
#include <rapidcheck/gtest.h>

namespace launchlab::test {
using namespace engine;
using namespace program;
using namespace report;
namespace {

struct Mistake {
  std::string name;
  std::string status;
  /// Of its errors and warnings, in order.
  std::string kinds;
  /// Part of the first one's message.
  std::string words;
  /// The library that it needs, if it is a script.
  std::string library;
};

const std::vector<Mistake>& mistakes() {
  static const std::vector<Mistake> all{
      {"oversized-block", "rejected", "block-threads unchecked-error", "64 × 32 = 2,048 threads"},
      {"shared-memory", "rejected", "shared-opt-in", "110,082 bytes"},
      {"short-opt-in", "rejected", "shared-opt-in", "opted in to only 65,536"},
      {"excessive-opt-in", "rejected", "shared-limit shared-limit", "opts in to 300,000 bytes"},
      {"registers", "rejected", "registers", "enough for 512 threads"},
      {"launch-bounds", "rejected", "launch-bounds", "allow 128"},
      {"empty-grid", "rejected", "zero-dim", "grid.x is 0"},
      {"cooperative", "rejected", "cooperative", "It has 4,096"},
      {"cluster", "rejected", "cluster", "grid.x is 1,023"},
      {"short-host-array", "fault", "host-overrun", "209,715,200 bytes from a host array that holds at most 8,39"},
      {"short-stack-array", "fault", "host-overrun", "on the stack"},
      {"silent-overrun", "fault", "host-overrun", "4,000 bytes from a host array that holds at most 1,000"},
      {"host-array-as-pointer", "rejected", "copy-pointer", "is really a host array"},
      {"swapped-direction", "rejected", "copy-pointer", "destination is on the host"},
      {"freed-pointer", "rejected", "copy-pointer copy-pointer", "already freed"},
      {"long-copy", "rejected", "copy-size", "sizeof missing from the allocation"},
      {"long-symbol-copy", "rejected", "copy-size", "more than the variable holds"},
      {"missing-sizeof", "ok", "copy-size", "1/4: is a sizeof missing?"},
      {"sizeof-missing-twice", "ok", "copy-size", "from both the allocation and the copy"},
      {"out-of-memory", "rejected", "device-memory", "can never fit"},
      {"illegal-address", "fault", "out-of-bounds", "synchronisation was stray<<<1, 32>>>"},
      {"failed-assert", "fault", "assert", "newest first: insist<<<1, 1>>>; scale"},
      {"correct", "ok", "", ""},
      {"cupy-shared", "rejected", "shared-opt-in", "65,536 bytes", "cupy"},
      {"torch-memory", "rejected", "device-memory", "asks for 149", "torch"},
      {"torch-correct", "ok", "", "", "torch"}};
  return all;
}

std::string tracePath(const std::string& name) { return dataPath("traces/" + name + ".json"); }

void expectExplained(const Mistake& mistake, const nlohmann::json& answer) {
  SCOPED_TRACE(mistake.name);
  std::vector<std::string> kinds = kindsOf(answer);
  for (const std::string& kind : kindsOf(answer, "warning")) kinds.push_back(kind);
  EXPECT_EQ(answer["status"], mistake.status);
  ASSERT_EQ(joined(kinds, " "), mistake.kinds);
  if (kinds.empty()) return;
  const nlohmann::json& first = answer["findings"][0];
  EXPECT_THAT(first["message"].get<std::string>(), HasSubstr(mistake.words));
  if (!mistake.library.empty()) return;
  const std::string source = readFile(dataPath("traces/mistakes.cu"));
  ASSERT_TRUE(first["line"].is_number());
  EXPECT_THAT(std::string(split(source, '\n').at(first["line"].get<int>() - 1)),
              testing::ContainsRegex("<<<|cuda[A-Z]"));
}

bool succeeds(const std::string& command) { return std::system(command.c_str()) == 0; }  // NOLINT(cert-env33-c)

}  // namespace

TEST(WatchReplay, NamesTheTrueCauseOfEachRecordedMistake) {
  for (const Mistake& mistake : mistakes()) {
    const nlohmann::json answer = askLaunchlab({"watch", "--replay", tracePath(mistake.name)});
    expectExplained(mistake, answer);
    EXPECT_EQ(answer["exit"], mistake.status == "ok" ? 0 : 1);
  }
}

TEST(WatchReplay, EndsWithATableOfLaunches) {
  const std::string text = runLaunchlab({"watch", "--replay", tracePath("correct")}).out;
  EXPECT_THAT(text, testing::ContainsRegex("10 +4096 +256 +0 +[0-9]+ +100% +scale\n"));
  EXPECT_THAT(text, testing::ContainsRegex("1 +256 +200 +110,098 +[0-9]+ +22% +partial-warp +score<float>\n"));
  EXPECT_THAT(text, HasSubstr("Graphs were launched 3 times"));
}

TEST(WatchOnGpu, NamesTheTrueCauseInPlainPrograms) {
  SKIP_WITHOUT_GPU();
  if (realGpus().gpus[0].architecture != 90) GTEST_SKIP() << "The mistakes are sized for compute capability 9.0.";
  if (!succeeds("command -v nvcc >/dev/null")) GTEST_SKIP() << "Needs nvcc.";
  const TemporaryFolder folder;
  const std::string program = folder.path() / "mistakes";
  ASSERT_TRUE(succeeds(fmt::format("nvcc -g -O2 -arch=native --default-stream per-thread '{}' -o '{}'",
                                   dataPath("traces/mistakes.cu").string(), program)));
  for (const Mistake& mistake : mistakes())
    if (mistake.library.empty())
      expectExplained(mistake,
                      nlohmann::json::parse(runLaunchlab({"watch", "--json", "--", program, mistake.name}).out));
}

TEST(WatchOnGpu, NamesTheTrueCauseInCupyAndPytorch) {
  SKIP_WITHOUT_GPU();
  if (!succeeds("python3 -c 'import cupy, torch' 2>/dev/null")) GTEST_SKIP() << "Needs CuPy and PyTorch.";
  for (const Mistake& mistake : mistakes()) {
    if (mistake.library.empty()) continue;
    std::string script = mistake.name + ".py";
    std::ranges::replace(script, '-', '_');
    expectExplained(mistake, nlohmann::json::parse(
                                 runLaunchlab({"watch", "--json", "--", "python3", dataPath("traces/" + script)}).out));
  }
}

RC_GTEST_PROP(TraceFile, AnyChangedNumberIsJudgedOrRefused, ()) {
  std::string text =
      readFile(tracePath(mistakes()[*rc::gen::resize(100, rc::gen::inRange<size_t>(0, mistakes().size()))].name));
  const size_t start =
      text.find_first_of("0123456789", *rc::gen::resize(100, rc::gen::inRange<size_t>(0, text.size())));
  RC_PRE(start != std::string::npos);
  text.replace(start, text.find_first_not_of("0123456789", start) - start,
               *rc::gen::element<std::string>("0", "1", "7", "2147483647", "4294967295", "9223372036854775807", "-1"));
  const std::string complaint = complaintOf([&] {
    const Trace trace = parseTrace("t.json", text);
    const Result result = judgeTrace(trace);
    RC_ASSERT(!traceReportAsText(trace, result).empty());
  });
  RC_ASSERT(complaint.starts_with("t.json") || complaint == "(nothing was thrown)");
}

}  // namespace launchlab::test
