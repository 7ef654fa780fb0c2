// Experiments make texture and surface objects over their buffers, so a program's launch that takes one can be
// captured.
#include "core/base/files.h"
#include "core/experiment/data/npy.h"
#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/real_gpus.h"

namespace launchlab::test {
namespace {

class TexturedLaunch : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    if (!findOnPath("nvcc")) GTEST_SKIP() << "Needs nvcc.";
  }

  void expectTheProgramsSumOn(const std::string& place) const {
    const std::string source = dataPath("programs/textured_launches.cu");
    const nlohmann::json whole =
        nlohmann::json::parse(runLaunchlab({"run", source, "--on", place, "--json", "--", GetParam()}).out);
    ASSERT_EQ(whole["status"], "ok") << whole["message"];
    const Output made = runLaunchlab({"new", source, "--output", saved, "--", GetParam()});
    ASSERT_EQ(made.exitCode, 0) << made.out << made.err;
    const nlohmann::json answer =
        askLaunchlab({"run", saved, "--on", place, "--block", "96", "--save-outputs", folder.path() / "out"});
    ASSERT_EQ(answer["status"], "ok") << answer["message"] << readFile(saved);
    EXPECT_EQ(answer["verified"], "full");
    const auto outputs = experiment::parseNpy(readFile(*std::filesystem::directory_iterator(folder.path() / "out")));
    double sum = 0;
    for (size_t i = 0; i < outputs.numbers(); ++i) sum += static_cast<double>(outputs.at(i));
    EXPECT_GT(sum, 1000);
    EXPECT_EQ(sum, std::stod(whole["program"]["output"].get<std::string>())) << readFile(saved);
  }

  TemporaryFolder folder;
  std::string saved = folder.path() / "launch.toml";
};
INSTANTIATE_TEST_SUITE_P(All, TexturedLaunch,
                         testing::Values("filtered", "coloured", "pitched", "fetched", "solid", "layered", "cubic",
                                         "painted"),
                         [](const auto& it) { return it.param; });

TEST_P(TexturedLaunch, GivesWhatItsProgramGot) { expectTheProgramsSumOn("sim"); }

TEST_P(TexturedLaunch, GivesWhatItsProgramGotOnAGpu) {
  SKIP_WITHOUT_GPU();
  expectTheProgramsSumOn("gpu");
}

TEST(TextureArgument, OneInsideAStructIsNotCaptured) {
  if (!findOnPath("nvcc")) GTEST_SKIP() << "Needs nvcc.";
  const Output output =
      runLaunchlab({"run", dataPath("programs/textured_launches.cu"), "--on", "sim", "--block", "8", "--", "wrapped"});
  EXPECT_THAT(output.err, HasSubstr("not one of its own arguments"));
}

TEST(TextureArgument, TakesItsBuffersShapeAndIsRefusedWithItsCause) {
  const TemporaryFolder folder;
  folder.write("k.cu", "__global__ void k(float* out, cudaTextureObject_t t) { *out = tex2D<float>(t, 1, 0.5f); }");
  const auto run = [&](const std::string& keys) {
    return askLaunchlab(
        {"run",
         folder.write("e.toml",
                      "format = 1\nsource = 'k.cu'\n"
                      "[buffers.a]\ntype = 'float32'\nshape = [2, 3]\ninit = [1, 2, 3, 4, 5, 6]\n"
                      "[buffers.out]\ntype = 'float32'\nshape = 1\nexpect = [1.5]\n"
                      "[[launch]]\nkernel = 'k'\nblock = 1\ngrid = 1\nargs = ['out', { texture = 'a', " +
                          keys + " }]\n"),
         "--on", "sim"});
  };
  const nlohmann::json filtered = run("filter = 'linear'");
  EXPECT_EQ(filtered["status"], "ok") << filtered;
  EXPECT_EQ(run("filter = 'point'")["status"], "wrong-result");
  for (const auto& [keys, cause] : {std::pair{"size = [4, 2]", "it takes 32 bytes, but 'a' has only 24"},
                                    {"edges = 'wrap'", "only with normalized = true"},
                                    {"as_float = true", "integers of 8 or 16 bits"},
                                    {"channels = 3", "one, two or four channels"},
                                    {"pitch = 12", "a multiple of 32 bytes"},
                                    {"kind = '3D'", "has 3 lengths"},
                                    {"size = [0, 2]", "from 1 to"}}) {
    const nlohmann::json refused = run(keys);
    EXPECT_EQ(refused["exit"], 2) << keys;
    EXPECT_THAT(refused["message"], AllOf(HasSubstr("args[1]"), HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace launchlab::test
