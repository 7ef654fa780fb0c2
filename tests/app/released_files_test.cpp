// What users stored with 7302e3f opens whole. tests/data/released/README.md says how the files were written.
#include <fmt/core.h>

#include <algorithm>

#include "core/base/files.h"
#include "core/cuda/device/catalogue.h"
#include "core/cuda/device/own_cards.h"
#include "core/engine/sweep/sweep_file.h"
#include "core/program/watch/trace.h"
#include "tests/app/released_fields.h"
#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"

namespace launchlab::test {
using namespace cuda;
using namespace experiment;
using namespace engine;
using namespace program;

class ReleasedFiles : public testing::Test {
 protected:
  using Json = nlohmann::json;
  using Path = std::filesystem::path;

  static Path pathOf(const std::string& name) { return dataPath("released/" + name); }

  static std::vector<Path> filesIn(const std::string& folder, std::string_view extension, size_t expected) {
    std::vector<Path> files;
    for (const auto& entry : std::filesystem::directory_iterator(pathOf(folder)))
      if (entry.path().extension() == extension) files.push_back(entry.path());
    EXPECT_EQ(files.size(), expected) << folder;
    return files;
  }

  /// What 7302e3f made of this file.
  static Json answerFor(const Path& file) {
    return Json::parse(readFile(pathOf("answers") / file.parent_path().filename() / (file.stem() += ".json")));
  }

  /// Later releases may add keys, so only the earlier ones are compared.
  static void expectKept(const Json& before, const Json& now, const std::string& place) {
    ASSERT_EQ(before.is_structured(), now.is_structured()) << place;
    if (before.is_object()) {
      for (const auto& [key, value] : before.items())
        expectKept(value, now.value(key, Json("(missing)")), fmt::format("{}.{}", place, key));
    } else if (before.is_array()) {
      ASSERT_EQ(before.size(), now.size()) << place;
      for (size_t i = 0; i < before.size(); ++i) expectKept(before[i], now[i], fmt::format("{}[{}]", place, i));
    } else {
      EXPECT_EQ(now, before) << place;
    }
  }

  /// The answers have paths as they lead from the file's folder.
  static Json withoutFolder(const Json& fields, const Path& file) {
    std::string text = fields.dump();
    const std::string folder = file.parent_path() / "";
    for (size_t at = 0; (at = text.find(folder, at)) != std::string::npos;) text.erase(at, folder.size());
    return Json::parse(text);
  }

  FakeDriver noGpu{"no-gpu"};
};

TEST_F(ReleasedFiles, ExperimentsKeepEveryField) {
  for (const Path& file : filesIn("experiments", ".toml", 7)) {
    const Experiment experiment = parseExperiment({file, readFile(file)});
    const Json fields = released::fieldsOf(experiment, resolve(experiment, findDevice("H100 SXM", {})));
    Json before = answerFor(file)["fields"];
    // The default of may_stay_unwritten has changed for a baseline, as the changelog says.
    for (Json& buffer : before["buffers"])
      if (buffer["expect"][0] == static_cast<int>(Expect::Kind::Baseline)) buffer["expect"][4] = true;
    expectKept(before, withoutFolder(fields, file), file.filename());
  }
}

TEST_F(ReleasedFiles, ExperimentsAreJudgedAsTheyWere) {
  for (const Path& file : filesIn("experiments", ".toml", 7))
    expectKept(answerFor(file)["check"], askLaunchlab({"check", file, "--device", "H100 SXM"}), file.filename());
}

TEST_F(ReleasedFiles, AnExperimentComputesWhatItDid) {
  const TemporaryFolder outputs;
  const Json answer = askLaunchlab({"run", pathOf("experiments/every-key.toml"), "--save-outputs", outputs.path()});
  EXPECT_EQ(answer["status"], "ok");
  for (const Path& array : filesIn("answers/outputs", ".npy", 3))
    EXPECT_EQ(readFile(outputs.path() / array.filename()), readFile(array)) << array;
}

TEST_F(ReleasedFiles, ASavedWatchedLaunchKeepsItsKernelsNeeds) {
  for (const Path& file : filesIn("watched", ".toml", 4)) {
    expectKept(answerFor(file)["check"], askLaunchlab({"check", file}), file.filename());
    expectKept(answerFor(file)["run"], askLaunchlab({"run", file}), file.filename());
  }
}

TEST_F(ReleasedFiles, StoriesKeepEveryStep) {
  for (const Path& file : filesIn("stories", ".md", 11))
    expectKept(answerFor(file), withoutFolder(released::fieldsOf(parseStory(readFile(file), file)), file),
               file.filename());
}

TEST_F(ReleasedFiles, SweepsKeepEveryField) {
  for (const Path& file : filesIn("sweeps", ".json", 6))
    expectKept(Json::parse(readFile(file)), Json::parse(sweepAsJson(loadSweep(file))), file.filename());
}

TEST_F(ReleasedFiles, AnUnfinishedSweepResumesWithItsPoints) {
  const TemporaryFolder folder;
  std::filesystem::copy(pathOf("sweeps"), folder.path());
  const Json before = Json::parse(readFile(pathOf("sweeps/budget.json")));
  const Json resumed = askLaunchlab({"sweep", folder.path() / "budget.json", "--budget-points", "2"});
  ASSERT_EQ(before["points"].size(), 3);
  ASSERT_EQ(resumed["points"].size(), 5) << resumed;
  for (const Json& point : before["points"]) {
    const auto isKept = [&](const Json& now) {
      return now["values"] == point["values"] && now["time_us"] == point["time_us"];
    };
    EXPECT_TRUE(std::ranges::any_of(resumed["points"], isKept)) << point;
  }
}

TEST_F(ReleasedFiles, TracesKeepEveryFieldAndTheirVerdict) {
  for (const Path& file : filesIn("traces", ".json", 7)) {
    expectKept(Json::parse(readFile(file)), Json::parse(traceAsText(loadTrace(file))), file.filename());
    expectKept(answerFor(file), askLaunchlab({"watch", "--replay", file}), file.filename());
  }
}

TEST_F(ReleasedFiles, CardsKeepEveryLimit) {
  const ScopedVariable settings("XDG_CONFIG_HOME", pathOf("cards"));
  const Json before = Json::parse(readFile(pathOf("answers/cards.json")));
  ASSERT_EQ(before["own"].size(), 3);
  const Json answer = askLaunchlab({"devices"});
  Json own = Json::array();
  std::ranges::copy_if(answer["devices"], std::back_inserter(own),
                       [](const Json& card) { return card["own"] == true; });
  expectKept(before, {{"own", own}, {"problems", answer["card_problems"]}}, "devices");
  for (const Path& file : filesIn("cards/launchlab/cards", ".json", 3)) {
    const std::vector<OwnCard> cards = loadOwnCards().cards;
    const Json stored = Json::parse(readFile(file));
    const auto card = std::ranges::find(cards, stored["name"].get<std::string>(), &OwnCard::name);
    ASSERT_NE(card, cards.end()) << file;
    const TemporaryFolder elsewhere;
    const ScopedVariable other("XDG_CONFIG_HOME", elsewhere.path());
    expectKept(stored, Json::parse(readFile(saveOwnCard(*card))), file.filename());
  }
}

}  // namespace launchlab::test
