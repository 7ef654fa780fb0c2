#include "core/experiment/story.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/cuda/device/catalogue.h"
#include "core/experiment/sample_index.h"
#include "tests/support/environment.h"

namespace launchlab::test {
using namespace cuda;
using namespace experiment;
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

/// A story whose block's keys start on line 5.
Story oneStep(const std::string& keys) {
  return parseStory("## One\nWords.\n\n```launchlab\n" + keys + "\n```\n", "s.md");
}

template <class Action>
std::string complaintOf(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace

TEST(Story, NotesWithoutABlockAreKeptWhole) {
  const Story story = parseStory("## One\n\ntext\n\n## Two\n```c\nx\n```", "s.md");
  EXPECT_TRUE(story.steps.empty());
  EXPECT_EQ(story.text, "## One\n\ntext\n\n## Two\n```c\nx\n```\n");
}

TEST(Story, HeadingsStartStepsExceptInsideCode) {
  const Story story = parseStory(
      "\xEF\xBB\xBF# Title\r\n## One\r\n````md\r\n## Quoted\r\n```launchlab\r\nnot toml\r\n```\r\n````\r\n"
      "## Two\r\nBefore\r\n~~~ launchlab\r\nexperiment = 'a.toml'\r\nrun = true\r\n~~~\r\n### After\r\n## Three\r\n",
      "lesson/s.md");
  ASSERT_EQ(story.steps.size(), 3);
  EXPECT_THAT(story.steps[0].text, HasSubstr("## Quoted"));
  EXPECT_EQ(story.steps[1].title, "Two");
  EXPECT_EQ(story.steps[1].text, "Before\n\n### After");
  EXPECT_EQ(story.steps[1].experiment->value, "lesson/a.toml");
  EXPECT_TRUE(story.steps[1].run);
  EXPECT_EQ(story.startOf(2), 1);
  EXPECT_THAT(story.text, StartsWith("# Title"));
  EXPECT_THAT(story.text, Not(HasSubstr("run = true")));
}

TEST(Story, MistakesNameTheFileTheLineAndTheCause) {
  for (const auto& [keys, complaint] : std::vector<std::pair<std::string, std::string>>{
           {"run = true\nveiw = 'grid'", "s.md:6: veiw: unknown key. Did you mean 'view'?"},
           {"view = 'memry'", "s.md:5: view: 'memry' is not one of"},
           {"run = 'yes'", "s.md:5: run: expected true or false."},
           {"launch = -1", "s.md:5: launch: expected a launch's number"},
           {"block = [1, 2, 3, 4]", "s.md:5: block: expected one value, or a list of up to three."},
           {"block = 1.5", "s.md:5: block: expected a whole number"},
           {"grid = 'n +'", "s.md:5: grid: in \"n +\""},
           {"set = 3", "s.md:5: set: expected a table."},
           {"run = ", "s.md:5:"},
           {"```\n```launchlab", "s.md:6: this step already has a launchlab block."}})
    EXPECT_THAT(complaintOf([text = keys] { oneStep(text); }), StartsWith(complaint));
  EXPECT_THAT(complaintOf([] { parseStory("\n```launchlab\n```", "s.md"); }), StartsWith("s.md:2: a launchlab block"));
  EXPECT_THAT(complaintOf([] { parseStory("## A\n```launchlab\nrun = true", "s.md"); }),
              StartsWith("s.md:2: this block is never closed"));
}

TEST(Story, AStepChangesTheMainLaunchUnlessItNamesAnother) {
  const auto planAfter = [](const std::string& keys) {
    ExperimentFile file = loadExperiment("itemsets/fixed");
    file.text = withStep(file, oneStep(keys).steps[0], defaultCard());
    return resolve(parseExperiment(file), defaultCard(), ProblemSize::Simulator);
  };
  const Plan plan = planAfter("set = { items = 40 }\nblock = [16, 'items / 10']\nshared = 100\nopt_in = true");
  const LaunchConfig& main = plan.findLaunch(plan.mainLaunch)->config();
  EXPECT_EQ(main.block, (Dim3{16, 4, 1}));
  EXPECT_EQ(main.shared, 100);
  EXPECT_TRUE(main.optIn);
  EXPECT_EQ(planAfter("launch = 1\ngrid = 7").findLaunch(1)->config().grid[0], 7);
  EXPECT_THAT(complaintOf([&] { planAfter("set = { itmes = 1 }"); }),
              StartsWith("s.md:5: set.itmes: There is no parameter 'itmes'."));
  EXPECT_THAT(complaintOf([&] { planAfter("launch = 99"); }), StartsWith("s.md:5: launch: the last launch of"));
}

TEST(Story, EveryBuiltInScenarioHasAStep) {
  for (const Sample& sample : builtInSamples())
    for (const Scenario& scenario : sample.scenarios) {
      const std::filesystem::path file = parseExperiment(loadExperiment(scenario.name)).story;
      EXPECT_TRUE(parseStory(readFile(file), file).firstStepUsing(scenario.path)) << scenario.name;
    }
}

RC_GTEST_PROP(Story, AnyTextIsReadOrRefusedWithItsPlace, ()) {
  const auto piece = rc::gen::element<std::string>("## A", "```", "```launchlab", "~~~", "run = true", "\n", "\n", "\n",
                                                   "\r", " ", "block = [", "]", "1", "#", "`");
  std::string text;
  for (const std::string& part : *rc::gen::container<std::vector<std::string>>(piece)) text += part;
  const std::string complaint = complaintOf([&] { parseStory(text, "s.md"); });
  RC_ASSERT(complaint == "no error" || complaint.starts_with("s.md:"));
}

}  // namespace launchlab::test
