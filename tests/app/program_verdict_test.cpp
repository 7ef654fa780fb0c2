// Ways in which a whole program's failure could be lost, or one be made up.
#include "core/base/files.h"
#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
namespace {

class ProgramsVerdict : public testing::Test {
 protected:
  void SetUp() override {
    if (!findOnPath("nvcc")) GTEST_SKIP() << "Needs nvcc.";
  }

  static Output runEnding(std::vector<std::string> flags, const std::string& how) {
    flags.insert(flags.begin(), {"run", dataPath("programs/endings.cu"), "--on", "sim"});
    flags.insert(flags.end(), {"--", how});
    return runLaunchlab(flags);
  }

  TemporaryFolder folder;
};

TEST_F(ProgramsVerdict, CountsWhereOneLaunchIsAskedFor) {
  for (const std::vector<std::string>& flags :
       {std::vector<std::string>{"--cuda", "13"}, {"--launch", "0"}, {"--shared", "16"}}) {
    const Output failed = runEnding(flags, "fail");
    EXPECT_EQ(failed.exitCode, 1) << flags[0];
    EXPECT_THAT(failed.out, AllOf(HasSubstr("wrong-result: The program ran"), HasSubstr("exited with status 3")));
  }
  EXPECT_EQ(runEnding({"--cuda", "13"}, "say").exitCode, 0);
}

TEST_F(ProgramsVerdict, IsOnlyAWarningWhereTheFlagsMendTheLaunchToBlame) {
  const Output mended = runEnding({"--block", "8"}, "overrun");
  EXPECT_EQ(mended.exitCode, 0) << mended.out;
  EXPECT_THAT(mended.out, HasSubstr("the program still ends as 'fault'"));
  EXPECT_EQ(runEnding({"--launch", "0"}, "overrun").exitCode, 1);
}

TEST_F(ProgramsVerdict, IsThatOfTheProgramWithTheConstantThatIsSet) {
  const std::string source = folder.write("p.cu", R"(__global__ void fill(int* x) { x[threadIdx.x] = 1; }
int main() {
  const int wanted = 1;
  int *x, first;
  cudaMalloc(&x, 32 * sizeof(int));
  fill<<<1, 32>>>(x);
  cudaMemcpy(&first, x, sizeof first, cudaMemcpyDeviceToHost);
  return first != wanted;
})");
  const nlohmann::json answer = askLaunchlab({"run", source, "--on", "sim", "--set", "wanted=2"});
  EXPECT_EQ(answer["status"], "wrong-result") << answer;
  EXPECT_THAT(kindsOf(answer), ElementsAre("program-failed"));
}

TEST_F(ProgramsVerdict, KeepsAnErrorThatFollowsManyWarnings) {
  std::string source = "int main() {\n  int *d, h = 0;\n  cudaMalloc(&d, 4);\n";
  for (int line = 0; line < 1030; ++line) source += "  if (cudaMemcpy(d, &h, 4, cudaMemcpyHostToHost)) return 1;\n";
  source += "  return cudaMemcpy(d, &h, 8, cudaMemcpyHostToDevice) == cudaSuccess;\n}\n";
  const nlohmann::json answer = askLaunchlab({"run", folder.write("p.cu", source), "--on", "sim"});
  EXPECT_EQ(answer["status"], "rejected");
  EXPECT_EQ(answer["findings"][0]["kind"], "copy-size");
  EXPECT_THAT(answer["program"]["summary"], HasSubstr("leaves out 6, with no error among them"));
}

TEST_F(ProgramsVerdict, IgnoresCMakesProbeOfTheGpu) {
  folder.write("p.cu", readFile(dataPath("programs/endings.cu")));
  folder.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.18)\nproject(p CUDA)\nadd_executable(p p.cu)\n");
  if (!findOnPath("cmake") || !findOnPath("ninja")) GTEST_SKIP() << "Needs CMake and Ninja.";
  const Output output = runLaunchlab(
      {"watch", "--on", "sim", "--json", "--", "sh", "-c", "cmake -G Ninja -B b && ninja -C b && b/p"}, folder.path());
  EXPECT_EQ(nlohmann::json::parse(output.out)["status"], "ok") << output.out << output.err;
}

}  // namespace
}  // namespace launchlab::test
