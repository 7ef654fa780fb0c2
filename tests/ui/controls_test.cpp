#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QScrollArea>
#include <QScrollBar>

#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/window_driver.h"
#include "ui/widgets/indicator.h"

namespace launchlab::test {

class Controls : public testing::Test {
 protected:
  Mark markOf(const QString& name) { return ui.find<Indicator>(name + " indicator")->reading().mark; }

  FakeDriver driver{"no-gpu"};
  WindowDriver ui;
};

TEST_F(Controls, IndicatorsAndTheVerdictFollowEveryKeystroke) {
  ui.open(dataPath("toy/scale.toml"));
  ui.type("Block x", "204");
  EXPECT_EQ(ui.text("Block indicator"), "204 of 1,024 threads");
  EXPECT_EQ(ui.text("Verdict"), "This will launch");
  ui.press(Qt::Key_8);
  EXPECT_EQ(ui.text("Block indicator"), "2,048 of 1,024 threads");
  EXPECT_EQ(markOf("Block"), Mark::Bad);
  EXPECT_THAT(ui.text("Verdict"), HasSubstr("This launch will fail with \"invalid"));
  ui.press(Qt::Key_PageDown);
  EXPECT_EQ(ui.text("Block x"), "1024");
  EXPECT_EQ(markOf("Block"), Mark::Good);
  ui.type("Block y", "0");
  EXPECT_TRUE(ui.shows("zero-dim"));
}

TEST_F(Controls, AnAxisIsAFindingOfItsOwnOnlyWhenItsLimitIsAnother) {
  ui.open(dataPath("toy/scale.toml"));
  ui.type("Block x", "2048");
  EXPECT_TRUE(hasKind(ui.bench().verdict.shown().findings, FindingKind::BlockDim));
  EXPECT_TRUE(ui.shows("block-threads"));
  EXPECT_FALSE(ui.shows("block-dim"));
  ui.type("Block z", "65");
  EXPECT_THAT(ui.text("block-dim"), HasSubstr("block.z"));
}

TEST_F(Controls, TheGridFollowsTheBlockUntilTypedOverAndAutoRestoresIt) {
  ui.open(dataPath("toy/scale.toml"));
  ui.type("Block x", "100");
  EXPECT_EQ(ui.text("Grid x"), "10");
  ui.type("Grid x", "7");
  ui.type("Block x", "50");
  EXPECT_EQ(ui.text("Grid x"), "7");
  ui.click("Grid auto");
  EXPECT_EQ(ui.text("Grid x"), "20");
  ui.type("Grid x", "2 * device.sms");
  ui.press(Qt::Key_Return);
  EXPECT_EQ(ui.text("Grid x"), "264");
}

TEST_F(Controls, SliderStepsAreUndoneTogether) {
  ui.open(dataPath("toy/scale.toml"));
  ui.widget("Block slider")->setFocus();
  ui.press(Qt::Key_Right);
  ui.press(Qt::Key_Right);
  EXPECT_EQ(ui.text("Block x"), "320");
  ui.press(Qt::Key_Z, Qt::ControlModifier);
  EXPECT_EQ(ui.text("Block x"), "256");
  ui.press(Qt::Key_Y, Qt::ControlModifier);
  EXPECT_EQ(ui.text("Block x"), "320");
}

TEST_F(Controls, UndoStopsAtWhatWasRun) {
  ui.open(dataPath("toy/scale.toml"));
  ui.type("Block x", "128");
  ui.run();
  ui.type("Block x", "64");
  ui.press(Qt::Key_Z, Qt::ControlModifier);
  EXPECT_EQ(ui.text("Block x"), "128");
  ui.press(Qt::Key_Z, Qt::ControlModifier);
  EXPECT_EQ(ui.text("Block x"), "256");
}

TEST_F(Controls, AFixClearsItsFindingAndCanBeUndone) {
  ui.clickSample("Shapelets", "As reported");
  EXPECT_EQ(ui.text("Shared indicator"), "110,082 of 49,152 bytes");
  EXPECT_THAT(ui.text("Story"), HasSubstr("What they blamed"));
  ui.click("Copy the code");
  EXPECT_THAT(QApplication::clipboard()->text().toStdString(), HasSubstr("cudaFuncSetAttribute"));
  ui.click("Fix: Opt in*");
  EXPECT_EQ(ui.text("Verdict"), "This will launch");
  EXPECT_TRUE(ui.widget("Opt in")->property("checked").toBool());
  ui.press(Qt::Key_Z, Qt::ControlModifier);
  EXPECT_TRUE(ui.shows("shared-opt-in"));
}

TEST_F(Controls, AnotherCardRejudgesAndAnOldScenarioBringsItsOwn) {
  ui.clickSample("Shapelets", "Opted in");
  ui.choose("Device", "RTX 5090");
  EXPECT_TRUE(ui.shows("shared-limit"));
  EXPECT_THAT(ui.text("Status"), HasSubstr("simulated"));
  ui.clickSample("Volume", "Flat grid");
  EXPECT_EQ(ui.text("Device"), "GeForce GT 540M");
  EXPECT_EQ(ui.text("Grid indicator"), "x is 204,800; limit 65,535");
  ui.clickSample("Volume", "Fixed");
  EXPECT_EQ(ui.text("Device"), "GeForce RTX 5090");
}

TEST_F(Controls, TheLaunchChooserMovesTheControls) {
  ui.clickSample("Itemsets", "Fixed");
  ui.choose("Launch", "sumItems");
  EXPECT_THAT(ui.text("Launch as code"), HasSubstr("sumItems"));
  ui.type("Block x", "4096");
  ui.choose("Launch", "joinItems");
  EXPECT_EQ(markOf("Block"), Mark::Good);
  EXPECT_THAT(ui.text("block-threads"), HasSubstr("In sumItems"));
}

TEST_F(Controls, ABadValueIsExplainedAndCanBeTypedOver) {
  ui.open(dataPath("toy/scale.toml"));
  ui.type("n", "-5");
  EXPECT_THAT(ui.text("Explanation"), HasSubstr("cannot be negative"));
  ui.press(Qt::Key_Return);
  EXPECT_EQ(ui.text("n"), "-5");
  ui.type("n", "32,8");
  ui.press(Qt::Key_Return);
  EXPECT_THAT(ui.text("Explanation"), HasSubstr("a comma cannot stand at ',8'"));
  ui.type("n", "512");
  EXPECT_EQ(ui.text("Grid x"), "2");
}

TEST_F(Controls, RegistersAreCountedAsTheGpuHandsThemOut) {
  const TemporaryFolder folder;
  folder.write("k.cu", R"(__global__ void k(volatile float* x) {
  float held[100];
#pragma unroll
  for (int i = 0; i < 100; ++i) held[i] = x[i];
#pragma unroll
  for (int i = 0; i < 100; ++i) x[i] = held[99 - i];
})");
  ui.open(folder.write("e.toml", R"(format = 1
source = "k.cu"
compiler.options = ["--maxrregcount=66"]
buffers.x = { type = "float32", shape = 100 }
launch = [{ kernel = "k", block = 896, grid = 1, args = ["x"] }])"));
  // 66 registers take the room of 72, and 29 warps that of 32. Unrounded, both blocks would fit.
  EXPECT_EQ(ui.text("Registers indicator"), "66 each, 64,512 of 65,536");
  EXPECT_NE(markOf("Registers"), Mark::Bad);
  ui.type("Block x", "897");
  EXPECT_EQ(ui.text("Registers indicator"), "66 each, 73,728 of 65,536");
  EXPECT_EQ(markOf("Registers"), Mark::Bad);
}

TEST_F(Controls, AnEditThatNeedsTheCompilerSaysSo) {
  const TemporaryFolder folder;
  const ScopedVariable emptyCache("XDG_CACHE_HOME", folder.path());
  ui.open(dataPath("benchmarks/matmul.toml"));
  ui.widget("depth")->setFocus();
  ui.press(Qt::Key_PageUp);
  EXPECT_EQ(ui.text("Registers indicator"), "waiting for the compiler");
  ui.settle();
  EXPECT_THAT(ui.text("Shared indicator"), HasSubstr("8,192 of 49,152 bytes, static"));
}

TEST_F(Controls, NothingNeedsSidewaysScrollingAt1280By720) {
  for (const char* sample : {"Viterbi", "Shapelets", "Volume", "Similarity", "Itemsets"}) {
    ui.clickSample(sample, "As reported");
    for (const QString& view : ui.window().viewNames()) ui.clickTab(view);
    EXPECT_EQ(ui.window().size(), QSize(1280, 720));
    for (const QScrollArea* area : ui.window().findChildren<QScrollArea*>())
      EXPECT_EQ(area->horizontalScrollBar()->maximum(), 0) << sample;
  }
}

}  // namespace launchlab::test
