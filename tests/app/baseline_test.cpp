#include <fmt/core.h>

#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/real_gpus.h"

namespace launchlab::test {
using nlohmann::json;
namespace {

/// A draft's baseline is the launch as it was written, which is often the broken one.
class DraftsBaseline : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "gpu") SKIP_WITHOUT_GPU();
  }

  /// The kernel works in place on 1,000 floats.
  void write(const std::string& body, const std::string& launch) {
    m_source = m_folder.write("k.cu", fmt::format(R"(__global__ void k(float* x, int n) {{
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  {}
}}
int main() {{
  float host[1000], *x;
  for (int i = 0; i < 1000; i++) host[i] = i + 1;
  cudaMalloc(&x, sizeof host);
  cudaMemcpy(x, host, sizeof host, cudaMemcpyHostToDevice);
  k<<<{}>>>(x, 1000);
  cudaMemcpy(host, x, sizeof host, cudaMemcpyDeviceToHost);
}})",
                                                  body, launch));
  }

  json ask(std::vector<std::string> words) {
    words.insert(words.end(), {m_source, "--draft", "--on", GetParam()});
    json answer = askLaunchlab(words);
    // Every run says that its data is guessed.
    const auto isGuess = [](const json& finding) { return finding["kind"] == "guessed"; };
    if (words[0] == "run") std::erase_if(answer["findings"].get_ref<json::array_t&>(), isGuess);
    return answer;
  }

  static void expectNotBlamed(const json& answer, const std::string& reason) {
    EXPECT_EQ(answer["status"], "ok") << answer["findings"];
    EXPECT_EQ(answer["verified"], "none");
    ASSERT_THAT(kindsOf(answer, "warning"), testing::ElementsAre("baseline"));
    EXPECT_THAT(answer["findings"][0]["message"].get<std::string>(), HasSubstr(reason));
  }

  TemporaryFolder m_folder;
  std::string m_source;
};
INSTANTIATE_TEST_SUITE_P(On, DraftsBaseline, testing::Values("sim", "gpu"), [](auto& test) { return test.param; });

TEST_P(DraftsBaseline, WithAShortGridIsWarnedOfAndDoesNotBlameItsFix) {
  write("if (i < n) x[i] *= 2;", "2, 256");
  const json answer = ask({"run"});
  ASSERT_THAT(kindsOf(answer, "warning"), testing::ElementsAre("short-grid"));
  EXPECT_THAT(answer["findings"][0]["message"].get<std::string>(), HasSubstr("512 threads for 1,000 elements"));
  EXPECT_EQ(answer["findings"][0]["fixes"][0]["label"], "Use a grid of 4");
  expectNotBlamed(ask({"run", "--grid", "4"}), "its grid is too small");
  const json sweep = ask({"sweep", "--over=block.x=256,512"});
  EXPECT_THAT(sweep["warnings"].dump(), HasSubstr("its grid is too small"));
  EXPECT_EQ(sweep["best"]["values"]["block.x"], 512);
}

TEST_P(DraftsBaseline, MayHaveFewerThreadsThanElements) {
  for (const char* body :
       {"for (; i < n; i += gridDim.x * blockDim.x) x[i] *= 2;", "if (i < n / 2) x[i] += x[i + n / 2];",
        "if (i < n / 2) { x[2 * i] *= 2; x[2 * i + 1] *= 2; }", "if (i < 10) x[i] = 0;"}) {
    write(body, "2, 256");
    EXPECT_THAT(kindsOf(ask({"run"}), "warning"), IsEmpty()) << body;
    EXPECT_EQ(ask({"run", "--grid", "4"})["verified"], "full") << body;
  }
}

TEST_P(DraftsBaseline, ThatIsSoundStillConvicts) {
  write("if (i < n) x[i] *= 2;", "4, 256");
  const json answer = ask({"run", "--grid", "3"});
  EXPECT_THAT(kindsOf(answer), testing::ElementsAre("mismatch"));
  EXPECT_THAT(kindsOf(answer, "warning"), testing::ElementsAre("short-grid"));
}

TEST_P(DraftsBaseline, ThatOverrunsUnnoticedDoesNotBlameItsFix) {
  // The overrun is too small for a GPU to notice, and the output depends on the block.
  write("extern __shared__ float s[]; s[threadIdx.x] = blockDim.x; __syncthreads(); if (i < n) x[i] = s[0];",
        "32, 32, 120");
  expectNotBlamed(ask({"run", "--block", "16", "--grid", "64"}), "(out-of-bounds, line 3)");
}

}  // namespace
}  // namespace launchlab::test
