#include <QAbstractScrollArea>
#include <QApplication>
#include <QComboBox>
#include <QMessageBox>
#include <QPushButton>
#include <QScrollBar>
#include <QTimer>

#include "core/base/files.h"
#include "core/experiment/sample_index.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/window_driver.h"
#include "ui/classroom/classroom.h"
#include "ui/model/sweeper.h"

namespace launchlab::test {
using namespace experiment;
using namespace engine;

class Stories : public testing::Test {
 protected:
  /// Opens a copy of the toy experiment, as lesson.toml, with this story.
  void openLesson(const std::string& story) {
    folder.write("story.md", story);
    const std::string text = readFile(dataPath("toy/scale.toml"));
    const std::filesystem::path source = parseExperiment({dataPath("toy/scale.toml"), text}).source;
    ui.open(folder.write("lesson.toml", withEdits(text, {{{}, "story", tomlString("story.md")},
                                                         {{}, "source", tomlString(source.string())}})));
  }
  void click(const QString& name) {
    ui.click(name);
    ui.settle();
  }
  void press(Qt::Key key) {
    ui.press(key);
    ui.settle();
  }
  static std::string step(const std::string& title, const std::string& keys) {
    return "## " + title + "\nAbout " + title + ".\n```launchlab\n" + keys + "\n```\n";
  }

  const std::string lesson = step("one", "experiment = 'lesson.toml'\nblock = 2048\nhide_diagnosis = true") +
                             step("two", "block = 64\ndevice = 'T4'\nrun = true\nview = 'occupancy'") +
                             step("three", "view = 'correctness'") + step("four", "experiment = 'lesson.toml'");
  FakeDriver driver{"no-gpu"};
  TemporaryFolder folder;
  WindowDriver ui;
};

TEST_F(Stories, OnePastTheLimitIsRefusedAndTheExperimentStillOpens) {
  openLesson(lesson + std::string(16 << 20, ' '));
  EXPECT_THAT(ui.window().classroom().player().problem().toStdString(),
              AllOf(HasSubstr("story.md: it has 16,777,"), HasSubstr("is 16.0 MiB")));
  EXPECT_FALSE(ui.shows("Next"));
  EXPECT_THAT(ui.text("Verdict"), HasSubstr("will launch"));
}

TEST_F(Stories, PlainNotesShowWholeWithNoButtons) {
  openLesson("## First\n<b>words</b>\n## Second\nmore\n");
  EXPECT_EQ(ui.text("Story"), "First\n<b>words</b>\nSecond\nmore");
  EXPECT_FALSE(ui.shows("Next"));
}

TEST_F(Stories, OpeningAppliesNothingAndEachStepSetsUpTheWindow) {
  openLesson(lesson);
  EXPECT_EQ(ui.text("Story"), "one\nAbout one.");
  EXPECT_EQ(ui.text("Block x"), "256");
  click("Set up this step");
  EXPECT_EQ(ui.text("Block x"), "2,048");
  EXPECT_TRUE(ui.shows("Reveal"));

  click("Next");
  EXPECT_EQ(ui.text("Step"), "Step 2 of 4");
  EXPECT_FALSE(ui.shows("Reveal"));
  EXPECT_THAT(ui.text("Device"), HasSubstr("T4"));
  EXPECT_THAT(ui.text("Verdict"), HasSubstr("It ran on the simulator"));
  EXPECT_EQ(ui.window().currentView(), "Occupancy");

  press(Qt::Key_PageDown);
  press(Qt::Key_PageDown);
  EXPECT_EQ(ui.text("Block x"), "256");
  EXPECT_THAT(ui.text("Device"), HasSubstr("H100"));
  press(Qt::Key_PageUp);
  EXPECT_EQ(ui.text("Block x"), "64");
  EXPECT_EQ(ui.window().currentView(), "Correctness");
  click("Whole story");
  EXPECT_THAT(ui.text("Story"), testing::AllOf(HasSubstr("About one"), HasSubstr("About four")));
}

TEST_F(Stories, StepsClickedThroughQuicklyStillGetTheRunThatTheyBuildOn) {
  openLesson(lesson);
  ui.press(Qt::Key_PageDown);
  press(Qt::Key_PageDown);
  EXPECT_THAT(ui.text("Verdict"), HasSubstr("It ran on the simulator"));
  EXPECT_EQ(ui.window().currentView(), "Correctness");
}

TEST_F(Stories, PageKeysStayWithAFieldButNotWithAChooser) {
  openLesson(lesson);
  click("Block x");
  press(Qt::Key_PageDown);
  EXPECT_EQ(ui.text("Block x"), "128");
  EXPECT_EQ(ui.text("Step"), "Step 1 of 4");
  ui.widget("Device")->setFocus();
  press(Qt::Key_PageDown);
  EXPECT_EQ(ui.text("Step"), "Step 2 of 4");
}

TEST_F(Stories, EditsThatAStepReplacesComeBackWithUndo) {
  openLesson(lesson);
  ui.type("Block x", "96");
  click("Next");
  EXPECT_THAT(ui.text("Story notice"), HasSubstr("set aside"));
  ui.press(Qt::Key_Z, Qt::ControlModifier);
  EXPECT_EQ(ui.text("Block x"), "96");
  EXPECT_FALSE(ui.shows("Story notice"));
}

TEST_F(Stories, ClosingAsksAboutEditsThatAStepReplaced) {
  openLesson(step("one", "experiment = 'lesson.toml'"));
  ui.type("Block x", "96");
  click("Set up this step");
  EXPECT_EQ(ui.text("Block x"), "256");
  QTimer answer;
  QObject::connect(&answer, &QTimer::timeout, [] {
    if (auto* box = qobject_cast<QMessageBox*>(QApplication::activeModalWidget()))
      box->button(QMessageBox::Save)->click();
  });
  answer.start(10);
  ui.press(Qt::Key_Q, Qt::ControlModifier);
  EXPECT_THAT(readFile(folder.path() / "lesson.toml"), HasSubstr("block = 96"));
}

TEST_F(Stories, MistakesAreShownWithTheirLine) {
  openLesson(step("one", "blok = 1"));
  EXPECT_THAT(ui.text("Story"), HasSubstr("story.md:4: blok: unknown key"));
  openLesson(step("one", "experiment = 'gone.toml'") + step("two", "experiment = 'lesson.toml'\ndevice = 'Z80'"));
  click("Set up this step");
  EXPECT_THAT(ui.text("Story"), HasSubstr("story.md:10: device: "));
  click("Back");
  EXPECT_THAT(ui.text("Story"), HasSubstr("story.md:4: experiment: "));
}

TEST_F(Stories, AScenarioShowsItsOwnStep) {
  ui.clickSample("Shapelets", "Opted in");
  EXPECT_EQ(ui.text("Step"), "Step 4 of 6");
  EXPECT_FALSE(ui.bench().documents.current()->isModified());
}

class BuiltInStory : public Stories, public testing::WithParamInterface<size_t> {};

TEST_P(BuiltInStory, EveryStepAppliesAndFitsAProjector) {
  ui.open(builtInSamples()[GetParam()].scenarios[0].path);
  ui.bench().sweeper.setBudget({.points = 2});
  ui.window().classroom().present(true, false);
  StoryPlayer& player = ui.window().classroom().player();
  ASSERT_GE(player.stepCount(), 4) << player.problem().toStdString();
  while (player.position() > 0) click("Back");
  for (int i = 0; i < player.stepCount(); ++i) {
    click(i == 0 ? "Set up this step" : "Next");
    const StoryStep shown = player.story().steps[i];
    SCOPED_TRACE(shown.title);
    ASSERT_EQ(player.problem().toStdString(), "");
    EXPECT_THAT(ui.text("Story"), testing::StartsWith(shown.title.substr(0, shown.title.find('`'))));
    EXPECT_FALSE(ui.find<QAbstractScrollArea>("Story")->verticalScrollBar()->isVisible());
    const Result& result = ui.bench().verdict.whole();
    EXPECT_GT(result.status, Status::Stopped) << result.message;
    EXPECT_EQ(ui.bench().verdict.hidesDiagnosis(), shown.hidesDiagnosis.value_or(false));
    EXPECT_TRUE(!shown.experiment || equivalent(ui.bench().documents.current()->file().path, shown.experiment->value));
    EXPECT_TRUE(!shown.run || result.runRequested);
    EXPECT_TRUE(!shown.sweep || (ui.bench().sweeper.shown() != nullptr && ui.bench().sweeper.problem().empty()));
    if (!shown.view.empty()) {
      EXPECT_EQ(ui.window().currentView().toLower().toStdString(), shown.view);
    }
    if (!shown.array.empty() && ui.shows("Array")) {
      EXPECT_THAT(ui.text("Array"), HasSubstr(shown.array));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Samples, BuiltInStory, testing::Range<size_t>(0, builtInSamples().size()),
                         [](const auto& sample) { return testName(builtInSamples()[sample.param].name); });

}  // namespace launchlab::test
