#include <fmt/core.h>

#include "core/base/files.h"
#include "core/experiment/check/guesses.h"
#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/real_gpus.h"

namespace launchlab::test {
using nlohmann::json;
namespace {

std::vector<std::string> studentPrograms() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(dataPath("students")))
    if (entry.path().extension() == ".cu") names.push_back(entry.path().stem());
  std::sort(names.begin(), names.end());
  return names;
}

class StudentProgram : public testing::TestWithParam<std::string> {
 protected:
  static void expectToRunOn(const std::string& place) {
    const ScopedVariable noNvcc("LAUNCHLAB_NVCC", "off");
    const TemporaryFolder folder;
    const std::string file = folder.path() / "draft.toml";
    const json drafted = askLaunchlab({"new", dataPath("students/" + GetParam() + ".cu"), "--draft", "--output", file});
    ASSERT_EQ(drafted["exit"], 0) << drafted;
    // Only the extension has no main to say how large its tensors are.
    const auto isOfData = [](const json& guess) { return experiment::isOfData({guess["key"].get<std::string>()}); };
    EXPECT_EQ(std::ranges::all_of(drafted["guesses"], isOfData), GetParam() != "torch_extension") << drafted["guesses"];
    const json answer = askLaunchlab({"run", file, "--on", place, "--no-timing"});
    EXPECT_EQ(answer["status"], "ok") << answer["message"] << answer["findings"] << readFile(file);
  }
};
INSTANTIATE_TEST_SUITE_P(All, StudentProgram, testing::ValuesIn(studentPrograms()),
                         [](auto& test) { return test.param; });

TEST_P(StudentProgram, IsDraftedAndRunsOnTheSimulator) { expectToRunOn("sim"); }

TEST_P(StudentProgram, IsNotBlamedWhenItIsRun) {
  if (!findOnPath("nvcc")) GTEST_SKIP() << "Needs nvcc.";
  if (GetParam() == "thrust_clamp") GTEST_SKIP() << "Thrust takes long to build, and a whole program's case has it.";
  const json answer = askLaunchlab({"run", dataPath("students/" + GetParam() + ".cu"), "--on", "sim", "--no-timing"});
  // One that does not build is told so, and its kernels are still judged.
  for (const std::string& kind : kindsOf(answer)) EXPECT_EQ(kind, "removed-call") << answer["findings"];
}

TEST_P(StudentProgram, IsDraftedAndRunsOnAGpu) {
  SKIP_WITHOUT_GPU();
  expectToRunOn("gpu");
}

class OwnProgram : public testing::Test {
 protected:
  /// A correct program, with each first text replaced by its second.
  std::string program(const std::map<std::string, std::string>& changes = {}) {
    std::string code = R"(#include <stdio.h>
__global__ void twice(float* out, const float* in, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * in[i] + i;
}
int main(int argc, char** argv) {
  const int n = 5000;
  float* host = (float*)calloc(n, sizeof(float));
  float *in, *out;
  cudaMalloc((void**)&in, n * sizeof(float));
  cudaMalloc((void**)&out, n * sizeof(float));
  cudaMemcpy(in, host, sizeof(float) * n, cudaMemcpyHostToDevice);
  twice<<<(n + 255) / 256, 256>>>(out, in, n);
  cudaMemcpy(host, out, n * sizeof(float), cudaMemcpyDeviceToHost);
})";
    for (const auto& [from, to] : changes) code.replace(code.find(from), from.size(), to);
    return m_folder.write("twice.cu", code);
  }
  json run(const std::map<std::string, std::string>& changes, std::vector<std::string> flags = {}) {
    flags.insert(flags.begin(), {"run", program(changes), "--draft", "--on", "sim", "--no-timing"});
    return askLaunchlab(flags);
  }

  TemporaryFolder m_folder;
};

TEST_F(OwnProgram, LeadsFromEachMistakeToItsCause) {
  const std::vector<std::tuple<std::string, std::string, std::string>> mistakes{
      {"(n + 255) / 256, 256", "1, n", "block-dim"},
      {"(n + 255) / 256, 256", "n / 256, 256", "unwritten-output"},
      {"256>>>", "256, 110082>>>", "shared-opt-in"},
      {"if (i < n)", "if (i <= n)", "out-of-bounds"},
      {"&in, n * sizeof(float)", "&in, n", "copy-size"},
      {"calloc(n, sizeof(float))", "calloc(n, 1)", "host-overrun"},
      {"float *in, *out;", "float in[n], *out;", "copy-pointer"},
      {"(out, in, n)", "(out, host, n)", "host-pointer"}};
  for (const auto& [from, to, kind] : mistakes) {
    const json answer = run({{from, to}});
    EXPECT_EQ(answer["exit"], 1) << to;
    EXPECT_EQ(answer["findings"][0]["kind"], kind) << answer["findings"];
    EXPECT_THAT(kindsOf(answer, "warning"), testing::Not(testing::Contains("guessed")));
  }
  EXPECT_THAT(kindsOf(run({{"sizeof(float) * n", "n"}}), "warning"), testing::Contains("copy-size"));
  EXPECT_EQ(run({{"if (i < n)", "if (i <= n)"}})["findings"][0]["line"], 4);
}

TEST_F(OwnProgram, MayLeaveABorderUnwrittenButNotMoreThanItsBaseline) {
  const std::map<std::string, std::string> border{{"if (i < n)", "if (i > 0 && i < n - 1)"}};
  const json answer = run(border);
  EXPECT_EQ(answer["status"], "ok");
  EXPECT_THAT(kindsOf(answer, "warning"), testing::ElementsAre("unwritten-output"));
  EXPECT_EQ(run(border, {"--block", "64"})["status"], "ok");
  EXPECT_EQ(run(border, {"--grid", "3"})["status"], "wrong-result");
}

TEST_F(OwnProgram, IsOfferedAGridThatReachesItsUnwrittenTail) {
  const json answer = run({{"(n + 255) / 256, 256>>>", "4, 256>>>"}});
  ASSERT_THAT(kindsOf(answer), testing::ElementsAre("unwritten-output"));
  EXPECT_EQ(answer["findings"][0]["fixes"][0]["label"], "Use a grid of 20");
  const json roundedDown = run({{"(n + 255) / 256, 256>>>", "n / 256, 256>>>"}});
  EXPECT_THAT(roundedDown["findings"][0]["fixes"], IsEmpty());
}

TEST_F(OwnProgram, IsWarnedOfAGridRoundedDownOverWorkInPlaceAndItsFixIsNotBlamed) {
  const std::map<std::string, std::string> inPlace{{"(n + 255) / 256, 256>>>(out", "n / 256, 256>>>(in"},
                                                   {"(host, out", "(host, in"}};
  const json answer = run(inPlace);
  ASSERT_THAT(kindsOf(answer, "warning"), testing::ElementsAre("grid-rounded-down"));
  EXPECT_THAT(answer["findings"][0]["message"].get<std::string>(), HasSubstr("4,864 threads for a size of 5,000"));
  EXPECT_EQ(run(inPlace, {"--grid", "20"})["status"], "ok");
  EXPECT_THAT(kindsOf(run(inPlace, {"--set", "n=512"}), "warning"), IsEmpty());
}

TEST_F(OwnProgram, IsOfferedTheAllocationThatItsUploadNeeds) {
  const json fixes = run({{"&in, n * sizeof(float)", "&in, n"}})["findings"][0]["fixes"];
  ASSERT_EQ(fixes.size(), 1) << "after a shorter upload, the kernel would overrun the allocation";
  EXPECT_EQ(fixes[0]["label"], "Allocate 20,000 bytes");
  EXPECT_EQ(run({{"sizeof(float) * n", "8 * n"}})["findings"][0]["fixes"].size(), 1) << "the host has no more";
}

TEST_F(OwnProgram, IsToldWhatASmallerBlockLeavesUnmended) {
  const auto labelsOf = [](const json& answer) {
    std::vector<std::string> labels;
    for (const json& fix : answer["findings"][0]["fixes"]) labels.push_back(fix["label"]);
    return labels;
  };
  EXPECT_THAT(
      labelsOf(run({{"(n + 255) / 256, 256", "3, 2048"}})),
      testing::ElementsAre("Use a block of 1,024 and a grid of 6", "Use a block of 1,024 (fewer threads in all)"));
  EXPECT_THAT(labelsOf(run({{"#include <stdio.h>", "#define T 2048"},
                            {"blockDim.x", "T"},
                            {"(n + 255) / 256, 256", "(n + T - 1) / T, T"}})),
              testing::Each(testing::AnyOf("Set T to 1,024", HasSubstr("(the kernel keeps its T)"))));
}

TEST_F(OwnProgram, IsWarnedOfGuessedDataOnlyWhereKernelsRun) {
  const std::map<std::string, std::string> filled{{"float *in", "for (int i = 0; i < n; i++) host[i] = i; float *in"}};
  EXPECT_THAT(kindsOf(askLaunchlab({"check", program(filled)}), "warning"), IsEmpty());
  const json answer = run(filled);
  ASSERT_THAT(kindsOf(answer, "warning"), testing::ElementsAre("guessed"));
  EXPECT_THAT(answer["findings"][0]["message"].get<std::string>(), HasSubstr("the loop at twice.cu:9"));
}

TEST_F(OwnProgram, IsNotBlamedForIndicesThatWereGuessed) {
  const std::string source = m_folder.write("gather.cu", R"(__constant__ int shift[8];
__global__ void k(int* out, const int* row, const int* column) {
  out[threadIdx.x] = out[8 + row[threadIdx.x] + column[threadIdx.x] + shift[threadIdx.x]];
}
int main() {
  int host[8], *out, *row, *column;
  load(host);
  cudaMalloc(&out, 64), cudaMalloc(&row, 32), cudaMalloc(&column, 32), cudaMemset(out, 0, 64);
  cudaMemcpy(row, host, 32, cudaMemcpyHostToDevice), cudaMemcpy(column, host, 32, cudaMemcpyHostToDevice);
  cudaMemcpyToSymbol(shift, host, 32);
  k<<<1, 8>>>(out, row, column);
})");
  const json answer = askLaunchlab({"run", source, "--draft", "--on", "sim", "--no-timing"});
  EXPECT_EQ(answer["status"], "partial") << answer["findings"];
  EXPECT_THAT(kindsOf(answer, "warning"), testing::Contains("out-of-bounds"));
}

TEST_F(OwnProgram, IsToldOfAMemsetThatStopsShort) {
  const std::map<std::string, std::string> changes{
      {"cudaMemcpy(in, host, sizeof(float) * n, cudaMemcpyHostToDevice);", "cudaMemset(in, 0, n);"}};
  const json drafted = run(changes);
  ASSERT_THAT(kindsOf(drafted, "warning"), testing::ElementsAre("guessed"));
  EXPECT_THAT(drafted["findings"][0]["message"].get<std::string>(), HasSubstr("`cudaMemset(in, 0, n)`"));
  if (!findOnPath("nvcc")) GTEST_SKIP() << "Needs nvcc.";
  const json ran = askLaunchlab({"run", program(changes), "--on", "sim", "--no-timing"});
  EXPECT_EQ(ran["findings"][0]["kind"], "copy-size") << ran["findings"];
}

TEST_F(OwnProgram, WarnsOfAGuessInEveryResultUntilItIsAnswered) {
  const std::string source = program({{"n = 5000", "n = atoi(argv[1])"}});
  for (std::vector<std::string> words : {std::vector<std::string>{"check"}, {"run", "--draft"}}) {
    words.insert(words.end(), {source, "--on", "sim"});
    const json answer = askLaunchlab(words);
    EXPECT_THAT(answer["message"].get<std::string>(), HasSubstr("guessed"));
    ASSERT_EQ(answer["findings"][0]["kind"], "guessed");
    EXPECT_THAT(answer["findings"][0]["message"].get<std::string>(), HasSubstr("`atoi(argv[1])` at twice.cu:7"));
    words.insert(words.end(), {"--set", "n=300"});
    EXPECT_THAT(kindsOf(askLaunchlab(words), "warning"), IsEmpty());
  }
  const std::string saved = m_folder.path() / "sweep.json";
  const json sweep =
      askLaunchlab({"sweep", source, "--draft", "--on", "sim", "--over", "block.x=64,128", "--output", saved});
  EXPECT_THAT(sweep["warnings"].dump(), HasSubstr("guessed n"));
  EXPECT_EQ(askLaunchlab({"sweep", saved})["exit"], 0);
}

TEST_F(OwnProgram, CanTuneAMacroWhoseNameCudasHeadersUse) {
  const std::map<std::string, std::string> changes{
      {"#include <stdio.h>", "#define T 256"}, {"blockDim.x", "T"}, {"(n + 255) / 256, 256", "(n + T - 1) / T, T"}};
  const json answer = run(changes, {"--set", "T=64"});
  EXPECT_EQ(answer["verified"], "full") << answer;
  EXPECT_EQ(answer["status"], "ok");
  EXPECT_EQ(answer["launches"][0]["block"][0], 64);
}

TEST_F(OwnProgram, SetsAManagedVariableOnTheSimulator) {
  const std::string source = m_folder.write(
      "m.cu", "__managed__ int x;\n__global__ void k() { printf(\"%d\", x); }\nint main() { x = 7; k<<<1, 1>>>(); }");
  EXPECT_THAT(runLaunchlab({"run", source, "--draft", "--on", "sim", "--json"}).out, HasSubstr("\"7\""));
}

TEST_F(OwnProgram, NewLosesNoFile) {
  const std::string source = program();
  const std::string mine = m_folder.write("twice.toml", "# mine");
  EXPECT_THAT(runLaunchlab({"new", source, "--draft"}).err, HasSubstr("already there"));
  EXPECT_EQ(runLaunchlab({"new", source, "--draft", "--output", source}).exitCode, 2);
  EXPECT_EQ(readFile(mine), "# mine");
  EXPECT_EQ(runLaunchlab({"new", source, "--draft", "--output", mine}).exitCode, 0);
  EXPECT_EQ(readFile(mine + ".old"), "# mine");
  EXPECT_THAT(runLaunchlab({"new", source, "--draft", "--kernel", "twise"}).err, HasSubstr("Did you mean 'twice'"));
}

TEST_F(OwnProgram, RunsAsPtxToo) {
  const std::string ptx = m_folder.write("fill.ptx", R"(.version 8.0
.target sm_75
.address_size 64
.visible .entry fill(.param .u64 out, .param .u32 value) {
  .reg .b32 %r<5>; .reg .b64 %rd<5>;
  ld.param.u64 %rd1, [out]; ld.param.u32 %r1, [value]; cvta.to.global.u64 %rd2, %rd1;
  mov.u32 %r2, %ctaid.x; mov.u32 %r3, %ntid.x; mov.u32 %r4, %tid.x; mad.lo.s32 %r2, %r2, %r3, %r4;
  mul.wide.u32 %rd3, %r2, 4; add.s64 %rd4, %rd2, %rd3; st.global.u32 [%rd4], %r1; ret;
})");
  const json answer = askLaunchlab({"run", ptx, "--on", "sim"});
  EXPECT_EQ(answer["status"], "ok") << answer;
  EXPECT_THAT(kindsOf(answer, "warning"), testing::ElementsAre("guessed"));
}

}  // namespace
}  // namespace launchlab::test
