// `watch --capture` on real programs. Each needs a GPU, and what the program itself needs.
#include <cstdlib>

#include "core/base/files.h"
#include "core/base/shell_word.h"
#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/real_gpus.h"

namespace launchlab::test {

class CaptureOnAGpu : public testing::Test {
 protected:
  void SetUp() override { SKIP_WITHOUT_GPU(); }

  static bool succeeds(const std::string& command) { return std::system((command + " >/dev/null 2>&1").c_str()) == 0; }
  static std::string programFile(const std::string& name) { return dataPath("captures/programs/" + name); }

  /// Far from its source.
  [[nodiscard]] bool builds(const std::string& code) const {
    const std::string number = std::to_string(realGpus().gpus[0].architecture);
    return succeeds("nvcc -gencode=arch=compute_" + number + ",code=" + code + "_" + number + " " +
                    asShellWord(programFile("blend.cu")) + " -o " + asShellWord(built));
  }

  [[nodiscard]] nlohmann::json capture(const std::string& kernel, const std::vector<std::string>& rest) const {
    std::vector<std::string> words{"watch", "--json", "--capture", kernel, "--capture-to", saved};
    words.insert(words.end(), rest.begin(), rest.end());
    const Output output = runLaunchlab(words, folder.path());
    EXPECT_EQ(output.exitCode, 0) << output.err;
    nlohmann::json answer = nlohmann::json::parse(output.out);
    EXPECT_EQ(answer["captured"]["reproduced"], true) << answer["captured"];
    EXPECT_GT(answer["kernels"][0]["time_us"], 0);
    const nlohmann::json run = askLaunchlab({"run", saved, "--on", "gpu"});
    EXPECT_EQ(run["status"], "ok") << run;
    EXPECT_EQ(run["reference"], "independent");
    return answer["captured"];
  }

  void expectAVerifiedBest() const {
    const nlohmann::json sweep = askLaunchlab({"sweep", saved, "--on", "gpu"});
    EXPECT_EQ(sweep["best"]["verified"], "full") << sweep["message"];
    EXPECT_GT(sweep["best"]["block"][0], 64) << "so many small blocks are slow to start";
  }

  TemporaryFolder folder;
  std::string built = folder.path() / "blend";
  std::string saved = folder.path() / "taken.toml";
  std::string size = "4000000";
};

TEST_F(CaptureOnAGpu, AStaticProgramByItsPtxOrItsSource) {
  if (!builds("compute")) GTEST_SKIP() << "Needs nvcc.";
  EXPECT_EQ(capture("blend", {"--visit", "2", "--", built, size})["code"], "ptx");
  expectAVerifiedBest();
  EXPECT_EQ(capture("blend", {"--source", programFile("blend.cu"), "--", built, size})["code"], "source");
  expectAVerifiedBest();
  const Output late = runLaunchlab({"watch", "--capture", "blend", "--visit", "3", "--", built}, folder.path());
  EXPECT_EQ(late.exitCode, 2);
  EXPECT_THAT(late.err, HasSubstr("launched 'blend' 2 times"));
}

TEST_F(CaptureOnAGpu, AProgramWithNoPtxByItsMachineCode) {
  if (!builds("sm")) GTEST_SKIP() << "Needs nvcc.";
  EXPECT_EQ(capture("blend", {"--", built, size})["code"], "cubin");
  expectAVerifiedBest();
  EXPECT_EQ(askLaunchlab({"run", saved, "--on", "sim"})["status"], "unsupported");
}

TEST_F(CaptureOnAGpu, ACupyRawKernel) {
  if (!succeeds("python3 -c 'import cupy'")) GTEST_SKIP() << "Needs CuPy.";
  EXPECT_EQ(capture("smooth", {"--", "python3", programFile("with_cupy.py"), size})["code"], "source");
  expectAVerifiedBest();
}

TEST_F(CaptureOnAGpu, APytorchExtension) {
  if (!succeeds("python3 -c 'import torch' && nvcc --version")) GTEST_SKIP() << "Needs PyTorch and nvcc.";
  EXPECT_EQ(capture("swish_kernel", {"--", "python3", programFile("with_extension.py"), size})["code"], "source");
  expectAVerifiedBest();
}

TEST_F(CaptureOnAGpu, ATritonKernel) {
  if (!succeeds("python3 -c 'import torch, triton'")) GTEST_SKIP() << "Needs PyTorch and Triton.";
  const nlohmann::json captured = capture("softmax", {"--", "python3", programFile("with_triton.py"), "4096"});
  EXPECT_EQ(captured["code"], "ptx");
  EXPECT_THAT(captured["notes"][0], HasSubstr("num_warps"));
}

}  // namespace launchlab::test
