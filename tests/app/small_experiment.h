#pragma once

#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/real_gpus.h"

namespace launchlab::test {

/// An experiment and its source in a folder of their own. The parameter says where it runs: "sim", "fake" or "gpu".
class SmallExperiment : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "fake") m_driver.emplace();
    if (GetParam() == "gpu") SKIP_WITHOUT_GPU();
  }

  /// In the source, `I` is the thread's index in a grid of one dimension.
  void write(const std::string& source, const std::string& tables) {
    m_folder.write("k.cu", "#define I int(blockIdx.x * blockDim.x + threadIdx.x)\n" + source);
    m_file = m_folder.write("e.toml", "format = 1\nsource = 'k.cu'\n" + tables);
  }
  void writeProgram(const std::string& source) { m_file = m_folder.write("k.cu", source); }

  [[nodiscard]] nlohmann::json ask(const std::vector<std::string>& words) const { return askLaunchlab(whole(words)); }
  [[nodiscard]] std::string textOf(const std::vector<std::string>& words) const {
    std::string text = runLaunchlab(whole(words)).out;
    std::ranges::replace(text, '\n', ' ');
    return text;
  }

  static std::string messageOf(const nlohmann::json& answer, const std::string& kind) {
    return findingOf(answer, kind).value("message", "(no such finding)");
  }
  static nlohmann::json findingOf(const nlohmann::json& answer, const std::string& kind) {
    for (const nlohmann::json& finding : answer["findings"])
      if (finding["kind"] == kind) return finding;
    return nlohmann::json::object();
  }

 private:
  [[nodiscard]] std::vector<std::string> whole(std::vector<std::string> words) const {
    words.insert(words.begin() + 1, m_file);
    if (words[0] != "check") words.insert(words.end(), {"--on", GetParam() == "sim" ? "sim" : "gpu"});
    return words;
  }

  TemporaryFolder m_folder;
  std::string m_file;
  std::optional<FakeDriver> m_driver;
};

inline std::string nameOfPlace(const testing::TestParamInfo<std::string>& test) { return test.param; }

}  // namespace launchlab::test
