// `launchlab debug` as a process.
#include "core/base/files.h"
#include "tests/app/simulated.h"

namespace launchlab::test {
namespace {

json valuesNamed(const json& stop, const std::string& name) {
  for (const json& variable : stop.value("variables", json::array()))
    if (variable["name"] == name) return variable["values"];
  return "no variable " + name;
}

class DebugCommand : public testing::Test {
 protected:
  /// `k(int* a)` in 3 blocks of 40 threads. The body starts on line 2.
  void write(const std::string& body, const std::string& before = "") {
    folder.write("k.cu", before + "__global__ void k(int* a) { const int t = threadIdx.x;\n" + body + "\n}\n");
    file = folder.write("e.toml",
                        "format = 1\nsource = 'k.cu'\n[buffers.a]\ntype = 'int32'\nshape = 120\n"
                        "[[launch]]\nkernel = 'k'\nblock = 40\ngrid = 3\nargs = ['a']\n");
  }

  [[nodiscard]] json stopAt(int line, std::vector<std::string> flags = {}) const {
    flags.insert(flags.begin(), {"debug", file, "--line", std::to_string(line)});
    return askLaunchlab(flags);
  }

  TemporaryFolder folder;
  std::string file;
};

TEST(DebuggerBesideCudaGdb, AgreesAtEveryRecordedStop) {
  if (!findOnPath("nvcc")) GTEST_SKIP() << "Needs nvcc.";
  const json stops = json::parse(readFile(dataPath("debugger/cuda-gdb.json")));
  ASSERT_GE(stops.size(), 20);
  for (const json& theirs : stops) {
    const json ours = askLaunchlab({"debug", dataPath("debugger/kernels.cu"), "--launch", theirs["launch"].dump(),
                                    "--line", theirs["line"].dump(), "--visit", theirs["visit"].dump(), "--in-block",
                                    theirs["block"].dump(), "--warp", theirs["warp"].dump()});
    // The folder's README explains both exceptions.
    const bool ranLanesApart = theirs["launch"] == 4;
    const bool misreadValue = theirs["line"] == 37 && theirs["visit"] == 1;
    for (const auto& [name, recorded] : theirs["values"].items()) {
      json expected = recorded;
      json shown = valuesNamed(ours, name);
      ASSERT_TRUE(shown.is_array()) << ours;
      for (size_t lane = 0; lane < 32; ++lane) {
        if (ranLanesApart && recorded[lane].is_null()) shown[lane] = nullptr;
        if (misreadValue && name == "value" && !recorded[lane].is_null()) expected[lane] = 97 + lane;
      }
      EXPECT_NE(expected, json(std::vector<json>(32)));
      EXPECT_EQ(shown, expected) << name << " on line " << theirs["line"] << ", visit " << theirs["visit"];
    }
  }
}

TEST_F(DebugCommand, GivesNamesTypesAndAValueForEachActiveLane) {
  write(
      "Span span = {t, t + 2}; const float half = t / 2.0f; const bool odd = t % 2;\n"
      "if (odd)\n"
      "  a[blockIdx.x * 40 + t] = span.last + half;",
      "struct Span { int first; long long last; }; ");
  const json stop = stopAt(4, {"--in-block", "2", "--warp", "1"});
  ASSERT_EQ(stop["exit"], 0) << stop;
  EXPECT_EQ(stop["block"], json({2, 0, 0}));
  EXPECT_EQ(stop["function"], "k");
  json last(std::vector<json>(32));
  for (const int lane : {1, 3, 5, 7}) last[lane] = 34 + lane;
  EXPECT_EQ(valuesNamed(stop, "span.last"), last);
  EXPECT_EQ(valuesNamed(stop, "half")[1], 16.5);
  EXPECT_EQ(valuesNamed(stop, "odd")[1], true);
  for (const json& variable : stop["variables"]) {
    if (variable["name"] == "span.last") {
      EXPECT_EQ(variable["type"], "long long");
    }
    EXPECT_EQ(variable["values"].size(), 32);
  }
  EXPECT_THAT(runLaunchlab({"debug", file, "--line", "4", "--warp", "1"}).out,
              testing::AllOf(HasSubstr("lanes 1, 3, 5, 7"), HasSubstr("span.first = 33, 35, 37, 39")));
}

TEST_F(DebugCommand, CountsALineOnceForEachRoundWhateverItCalls) {
  write("int sum = 0;\nfor (int i = 0; i < 3; ++i)\n  sum += pick(i, t) + pick(t, i);\na[blockIdx.x * 40 + t] = sum;",
        "__device__ int pick(int x, int y) { return x + y; } ");
  EXPECT_EQ(valuesNamed(stopAt(4, {"--visit", "3"}), "sum")[5], 22);
  const json tooFar = stopAt(4, {"--visit", "4"});
  EXPECT_NE(tooFar["exit"], 0);
  EXPECT_THAT(tooFar.dump(), HasSubstr("comes to line 4 3 times"));
}

TEST_F(DebugCommand, AnEarlyReturnDoesNotVisitTheLastOne) {
  write("a[blockIdx.x * 40 + t] = f(t);", "__device__ int f(int x) {\n  if (x < 30) return 0;\n  return x * 2;\n}\n");
  const json stop = stopAt(3);
  EXPECT_THAT(stop["active"].get<std::vector<bool>>(), testing::Contains(true).Times(2));
  EXPECT_EQ(valuesNamed(stop, "x")[31], 31);
}

TEST_F(DebugCommand, AHeadersLineNeedsItsName) {
  folder.write("h.cuh", "__device__ int f(int x) {\n\n  return x + 1;\n}\n");
  write("// nothing\na[blockIdx.x * 40 + t] = f(t);", "#include \"h.cuh\"\n");
  EXPECT_THAT(stopAt(3).dump(), HasSubstr("line 3 has none of the kernel's code"));
  EXPECT_EQ(valuesNamed(askLaunchlab({"debug", file, "--line", "h.cuh:3"}), "x")[7], 7);
}

TEST_F(DebugCommand, SaysWhyThereIsNoSuchStop) {
  write("// nothing\na[blockIdx.x * 40 + t] = t;");
  EXPECT_THAT(stopAt(2).dump(), HasSubstr("line 2 has none of the kernel's code"));
  EXPECT_THAT(stopAt(3, {"--warp", "2"}).dump(), HasSubstr("the block has 2 warps"));
  EXPECT_THAT(stopAt(3, {"--in-block", "3"}).dump(), HasSubstr("There is no block (3, 0, 0)"));
  EXPECT_EQ(stopAt(3, {"--block", "2048"})["status"], "rejected");
}

TEST_F(DebugCommand, ARaceBetweenWarpsIsToldBeforeOneWithinAWarp) {
  write(
      "__shared__ int near[40], far[40];\n"
      "near[t] = t;\nconst int x = near[t ^ 1];\n"
      "far[t] = t;\na[blockIdx.x * 40 + t] = x + far[39 - t];");
  const json findings = askLaunchlab({"run", file, "--on", "sim"})["findings"];
  EXPECT_EQ(findings[0]["buffer"], "far");
  EXPECT_THAT(findings[1].value("message", ""), HasSubstr("__syncwarp()"));
}

TEST_F(DebugCommand, AnOverrunSpeaksInTheUsersVariables) {
  write("const int w = 120, xx = blockIdx.x * 40 + t + 1;\nif (xx <= w) a[xx] = 1;");
  EXPECT_THAT(askLaunchlab({"run", file, "--on", "sim"})["findings"][0].value("message", ""),
              testing::AllOf(HasSubstr("xx = 120"), HasSubstr("w = 120")));
}

}  // namespace
}  // namespace launchlab::test
