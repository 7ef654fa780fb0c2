#include <toml++/toml.h>

#include <sstream>

#include "core/base/files.h"
#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/real_gpus.h"

namespace launchlab::test {
using nlohmann::json;
namespace {

std::vector<json> casesOf(const std::string& group) {
  const toml::table table = toml::parse(readFile(dataPath("cases/" + group + "/cases.toml")));
  std::stringstream text;
  text << toml::json_formatter(table);
  std::vector<json> cases = json::parse(text)["case"];
  for (json& each : cases) each["folder"] = "cases/" + group + "/" + each["folder"].get<std::string>();
  return cases;
}

std::vector<std::string> wordsOfOutput(const std::string& text) {
  std::istringstream words(text);
  return {std::istream_iterator<std::string>(words), {}};
}

class VerdictCase : public testing::TestWithParam<std::tuple<std::string, json>> {
 protected:
  void SetUp() override {
    if (place() == "gpu") SKIP_WITHOUT_GPU();
    if (place() == "gpu" && wanted().contains("gpu")) GTEST_SKIP() << "A GPU shows only some mistakes of host code.";
    std::filesystem::copy(dataPath(wanted()["folder"]), folder(), std::filesystem::copy_options::recursive);
  }

  static const std::string& place() { return std::get<0>(GetParam()); }
  static const json& wanted() { return std::get<1>(GetParam()); }
  [[nodiscard]] std::filesystem::path folder() const { return m_scratch.path() / "my work"; }

  [[nodiscard]] json ask(std::vector<std::string> words) const {
    if (words[0] == "run" || words[0] == "sweep") words.insert(words.begin() + 1, {"--on", place()});
    words.insert(words.begin() + 1, "--json");
    // It would otherwise simulate for the default minute.
    if (wanted()["why"] == "Correct, and large." && place() == "sim")
      words.insert(words.begin() + 1, {"--timeout", "5"});
    const std::string input = wanted().contains("stdin") ? readFile(folder() / wanted()["stdin"]) : "";
    const Output output = runLaunchlab(words, folder(), {}, input);
    json answer = json::parse(output.out);
    answer["exit"] = output.exitCode;
    return answer;
  }

  static std::vector<json> findingsIn(const json& answer) {
    std::vector<json> findings = answer.value("findings", json::array());
    for (const json& launch : answer.value("launches", json::array()))
      if (launch.contains("check") && launch["check"].is_object())
        for (const json& finding : launch["check"]["findings"]) findings.push_back(finding);
    return findings;
  }

  static void expectVerdict(const json& answer) {
    std::vector<json> kinds;
    std::vector<json> causes;
    for (const json& finding : findingsIn(answer)) {
      kinds.push_back(finding["kind"]);
      if (finding["severity"] != "advice") causes.push_back(finding["kind"]);
    }
    const std::string card = answer.value("device", json()).dump();
    for (const auto& [key, value] : wanted().items()) {
      SCOPED_TRACE(key);
      if (key == "status") {
        EXPECT_THAT(value, Contains(answer["status"]));
      } else if (key == "exit") {
        EXPECT_EQ(answer["exit"], value);
      } else if (key == "cause") {
        EXPECT_EQ(causes.empty() ? json() : causes[0], value);
      } else if (key == "has" || key == "lacks") {
        EXPECT_EQ(std::ranges::count(kinds, value) != 0, key == "has");
      } else if (key == "card" || key == "not_card") {
        EXPECT_EQ(card.find(value.get<std::string>()) != std::string::npos, key == "card");
      } else if (key == "printed" && !(wanted().contains("may_refuse") && answer["status"] == "invalid")) {
        EXPECT_EQ(wordsOfOutput(answer.value("printed", "")), wordsOfOutput(value));
      }
    }
  }

  static void expectLines(const json& answer) {
    if (wanted().contains("last_line")) {
      EXPECT_THAT("\n" + answer["program"]["output"].get<std::string>(),
                  testing::EndsWith("\n" + wanted()["last_line"].get<std::string>() + "\n"));
    }
    if (!wanted().contains("lines")) return;
    const std::vector<json> findings = findingsIn(answer);
    const auto placed = std::ranges::find_if(
        findings, [](const json& finding) { return finding["severity"] != "advice" && !finding["line"].is_null(); });
    ASSERT_NE(placed, findings.end());
    EXPECT_THAT(wanted()["lines"], Contains(testing::AnyOf((*placed)["line"], placed->value("other_line", json()))));
  }

  static void expectSweep(const json& answer) {
    const json best = wanted().value("best", json::object());
    for (const auto& [axis, allowed] : best.items()) EXPECT_THAT(allowed, Contains(answer["best"]["values"][axis]));
    if (!wanted().contains("all_points_ok") && !wanted().contains("none_verified")) return;
    EXPECT_THAT(answer["points"], Not(IsEmpty()));
    for (const json& point : answer["points"])
      EXPECT_TRUE(wanted().contains("all_points_ok") ? point["status"] == "ok" : point["verified"] != "full") << point;
  }

  void expectFiles(const std::vector<std::string>& kept) const {
    std::vector<std::string> contents;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder()))
      if (entry.is_regular_file()) contents.push_back(readFile(entry.path()));
    for (const std::string& content : kept) EXPECT_NE(std::ranges::count(contents, content), 0) << "A file is lost.";
    const json lacks = wanted().value("file_lacks", json::object());
    for (const auto& [name, text] : lacks.items())
      EXPECT_THAT(readFile(folder() / name), Not(HasSubstr(text.get<std::string>())));
  }

 private:
  TemporaryFolder m_scratch;
};

std::string nameOfVerdictCase(const testing::TestParamInfo<VerdictCase::ParamType>& test) {
  return testName(std::get<0>(test.param) + "_" + std::get<1>(test.param)["name"].get<std::string>());
}
INSTANTIATE_TEST_SUITE_P(On, VerdictCase,
                         testing::Combine(testing::Values("sim", "gpu"), testing::ValuesIn(casesOf("verdicts"))),
                         nameOfVerdictCase);
INSTANTIATE_TEST_SUITE_P(Whole, VerdictCase,
                         testing::Combine(testing::Values("sim", "gpu"), testing::ValuesIn(casesOf("whole"))),
                         nameOfVerdictCase);
INSTANTIATE_TEST_SUITE_P(Modern, VerdictCase,
                         testing::Combine(testing::Values("sim", "gpu"), testing::ValuesIn(casesOf("modern"))),
                         nameOfVerdictCase);

TEST_P(VerdictCase, Holds) {
  if (wanted().contains("before")) {
    EXPECT_EQ(ask(wanted()["before"])["exit"], 0);
  }
  std::vector<std::string> kept;
  for (const json& name : wanted().value("keeps", json::array()))
    kept.push_back(readFile(folder() / name.get<std::string>()));
  const json answer = ask(wanted()["command"]);
  SCOPED_TRACE(wanted()["why"].get<std::string>() + "\n" + answer.dump().substr(0, 4000));
  expectVerdict(answer);
  expectLines(answer);
  expectSweep(answer);
  expectFiles(kept);
}

}  // namespace
}  // namespace launchlab::test
