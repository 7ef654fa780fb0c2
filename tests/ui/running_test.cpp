#include <QTabWidget>

#include "core/base/files.h"
#include "core/experiment/sample_index.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/real_gpus.h"
#include "tests/support/window_driver.h"
#include "ui/plots/plot.h"

namespace launchlab::test {
using namespace experiment;

/// Each test runs against the fake driver, and against a real GPU where there is one.
class Running : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "fake") m_driver.emplace();
    if (GetParam() == "gpu") SKIP_WITHOUT_GPU();
    ui = std::make_unique<WindowDriver>();
  }

  std::unique_ptr<WindowDriver> ui;

 private:
  std::optional<FakeDriver> m_driver;
};
INSTANTIATE_TEST_SUITE_P(On, Running, testing::Values("fake", "gpu"), [](const auto& test) { return test.param; });

TEST_P(Running, EachRunIsPlottedAgainstWhatChanged) {
  ui->open(dataPath("toy/scale.toml"));
  ui->run();
  ui->click("Pin");
  ui->type("Block x", "64");
  ui->settle();
  EXPECT_TRUE(ui->shows("Stale"));
  EXPECT_THAT(ui->text("Explanation"), HasSubstr("stale"));
  ui->press(Qt::Key_R, Qt::ControlModifier);
  ui->settle();
  EXPECT_FALSE(ui->shows("Stale"));
  EXPECT_EQ(ui->text("Verdict"),
            "It ran on the GPU, and the output is the same as the baseline (scale<<<4, 256>>> as written)");
  const Chart& chart = ui->find<Plot>("Time of every run")->chart();
  EXPECT_EQ(chart.x.title, "Threads per block");
  EXPECT_THAT(seriesNamed(chart, "Measured").x, ElementsAre(64, 256));
  EXPECT_EQ(seriesNamed(chart, "Pinned").y[0], seriesNamed(chart, "Measured").y[1]);
}

TEST_P(Running, AWrongResultOpensTheCorrectnessView) {
  ui->open(dataPath("toy/scale.toml"));
  ui->type("Grid x", "3");
  ui->run();
  EXPECT_EQ(ui->text("Correctness summary"),
            "768 the same, 232 never written; against the baseline (scale<<<4, 256>>> as written); compared exactly");
  const auto* map = ui->find<Plot>("Map of elements");
  EXPECT_EQ(map->describe(map->positionOf(5, 13)), "y[837]: never written");
}

TEST_P(Running, ARefusedLaunchShowsTheRealAnswerBesideThePrediction) {
  ui->clickSample("Viterbi", "As reported");
  ui->run();
  EXPECT_THAT(ui->text("Verdict"), AllOf(HasSubstr("The GPU refused the launch"), HasSubstr("as predicted")));
}

TEST_P(Running, TheNextRunWorksAfterAnIllegalAddress) {
  ui->open(dataPath("toy/misbehave.toml"));
  ui->type("index", "1000000000000");
  ui->run();
  EXPECT_THAT(ui->text("Verdict"), HasSubstr("illegal memory access"));
  ui->type("index", "0");
  ui->run();
  EXPECT_EQ(ui->text("Verdict"), "It ran on the GPU, and the output is right");
}

TEST_P(Running, TheWindowStaysLiveAndTheNextRunWorksAfterStop) {
  ui->open(dataPath("toy/misbehave.toml"));
  ui->type("milliseconds", "8000");
  ui->click("Run");
  WindowDriver::waitUntil([&] { return ui->text("Status") == "Running misbehave…"; });
  ui->clickTab("Limits", false);
  EXPECT_TRUE(ui->bench().runner.isRunning());
  ui->click("Stop");
  ui->settle();
  EXPECT_EQ(ui->text("Verdict"), "Stopped");
  ui->type("milliseconds", "0");
  ui->run();
  EXPECT_EQ(ui->text("Verdict"), "It ran on the GPU, and the output is right");
}

TEST_P(Running, FindTheCauseReplaysAFaultOnTheSimulator) {
  ui->open(dataPath("toy/misbehave.toml"));
  ui->type("index", "10000000000");
  ui->run();
  EXPECT_EQ(ui->window().currentView(), "Memory");
  EXPECT_THAT(ui->text("out-of-bounds"), AllOf(HasSubstr("toy.cu:22"), HasSubstr("out[10000000000] is written")));
  EXPECT_FALSE(ui->shows("Find the cause"));
}

TEST(WithNoGpu, TheFirstScreenVerifiesAndEveryFailureThatASettingFixesEndsVerified) {
  const FakeDriver driver("no-gpu");
  WindowDriver ui(true);
  ui.run();
  EXPECT_EQ(ui.text("Verdict"), "It ran on the simulator, and the output is right (at a smaller size)");
  for (const auto& [sample, scenario] : {std::pair{"Viterbi", "As reported"},
                                         {"Viterbi", "Grid with depth"},
                                         {"Shapelets", "As reported"},
                                         {"Volume", "As reported"},
                                         {"Volume", "Missing sizeof"},
                                         {"Volume", "Flat grid"},
                                         {"Similarity", "As reported"}}) {
    ui.clickSample(sample, scenario);
    ui.click("Fix: *");
    ui.run();
    EXPECT_THAT(ui.text("Verdict"), HasSubstr("is right")) << sample << " " << scenario;
  }
}

TEST(WithNoGpu, AfterStopTheWindowOffersAPartialRun) {
  const FakeDriver driver("no-gpu");
  WindowDriver ui;
  ui.open(dataPath("toy/scale.toml"));
  ui.type("Grid x", "8000000");
  ui.click("Run");
  WindowDriver::waitUntil([&] { return ui.text("Status").starts_with("Simulating"); });
  ui.click("Stop");
  ui.settle();

  ui.click("Simulate a spread of the blocks");
  ui.settle();
  EXPECT_THAT(ui.text("Explanation"), HasSubstr("partial: 16 of a launch's 8,000,000 blocks"));
}

TEST(SamplesInTheWindow, TheFixedOnesVerifyOnAGpu) {
  SKIP_WITHOUT_GPU();
  WindowDriver ui;
  for (const Sample& sample : builtInSamples()) {
    ui.clickSample(QString::fromStdString(sample.title), "Fixed");
    ui.run();
    EXPECT_THAT(ui.text("Verdict"), HasSubstr("is right")) << sample.name;
  }
}

TEST(SamplesInTheWindow, ExploringBlockSizesDrawsACurveOnAGpu) {
  SKIP_WITHOUT_GPU();
  WindowDriver ui;
  ui.clickSample("Viterbi", "Fixed");
  for (const char* threads : {"16", "32", "64", "96", "160", "192", "256", "384", "512", "128"}) {
    ui.type("Block x", threads);
    ui.run();
  }
  EXPECT_EQ(seriesNamed(ui.find<Plot>("Time of every run")->chart(), "Measured").x.size(), 10);
}

TEST(SamplesInTheWindow, EachRefusalIsThePredictedOneAndItsFixVerifiesOnAGpu) {
  SKIP_WITHOUT_GPU();
  WindowDriver ui;
  for (const std::string sample : {"Viterbi", "Shapelets", "Similarity", "Volume"}) {
    ui.clickSample(QString::fromStdString(sample), "As reported");
    ui.run();
    EXPECT_THAT(ui.text("Verdict"), HasSubstr(sample == "Volume" ? "will crash" : "as predicted")) << sample;
    ui.click("Fix: *");
    ui.run();
    EXPECT_THAT(ui.text("Verdict"), HasSubstr("is right")) << sample;
  }
}

}  // namespace launchlab::test
