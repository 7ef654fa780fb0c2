#include <QTreeWidget>

#include "core/base/files.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/window_driver.h"

namespace launchlab::test {
namespace {

std::string tracePath(const std::string& name) { return dataPath("traces/" + name + ".json"); }

void clickRow(WindowDriver& ui, const QString& kernel) {
  auto* table = ui.find<QTreeWidget>("Watched calls");
  QTreeWidgetItem* item = table->findItems(kernel, Qt::MatchExactly).value(0);
  ASSERT_NE(item, nullptr);
  table->viewport()->setAccessibleName("Rows");
  ui.click("Rows", table->visualItemRect(item).center());
  ui.settle();
}

}  // namespace

TEST(TraceInWindow, ARefusedLaunchLoadsIntoTheControlsAndItsFixWorks) {
  const FakeDriver driver("no-gpu");
  WindowDriver ui;
  ui.open(tracePath("oversized-block"));
  EXPECT_EQ(ui.window().currentView(), "Trace");
  EXPECT_THAT(ui.text("Watched unchecked-error"), HasSubstr("mistakes.cu:"));
  EXPECT_THAT(ui.text("Launch as code"), AllOf(HasSubstr("scale"), HasSubstr("<<<512, dim3(64, 32)>>>")));
  EXPECT_EQ(ui.bench().machine.device().name, "NVIDIA H100 80GB HBM3");
  EXPECT_THAT(ui.text("Status"), AllOf(HasSubstr("recorded"), testing::Not(HasSubstr("simulated"))));
  EXPECT_THAT(ui.text("Verdict"), HasSubstr("will fail"));
  ui.click("Fix: *");
  ui.settle();
  EXPECT_EQ(ui.text("Verdict"), "This will launch");
  for (const char* view : {"Limits", "Grid", "Occupancy"}) {
    ui.clickTab(view);
    EXPECT_FALSE(ui.shows("Hint")) << view;
  }
  ui.run();
  EXPECT_THAT(ui.text("Explanation"), HasSubstr("not its code"));
  EXPECT_TRUE(ui.window().close()) << "nothing is left to save";
}

TEST(TraceInWindow, EachLaunchBringsItsKernelsRecordedNeeds) {
  const FakeDriver driver("no-gpu");
  WindowDriver ui;
  ui.open(tracePath("registers"));
  EXPECT_THAT(ui.text("registers"), HasSubstr("108 registers"));

  const TemporaryFolder folder;
  ui.open(folder.write("no-ending", readFile(tracePath("correct"))));
  clickRow(ui, "score<float>");
  EXPECT_EQ(ui.bench().selection.launch()->facts.staticShared, 16);
  EXPECT_EQ(ui.bench().selection.launch()->occupancy.blocksPerSm, 2);
  clickRow(ui, "bounded");
  ui.type("Block x", "256");
  EXPECT_TRUE(ui.shows("launch-bounds"));
}

TEST(TraceInWindow, ASavedLaunchNeedsNoOtherFile) {
  const FakeDriver driver("no-gpu");
  const TemporaryFolder folder;
  const std::string copy = folder.path() / "launch.toml";
  {
    const TemporaryFolder cache;
    const ScopedVariable home("XDG_CACHE_HOME", cache.path());
    WindowDriver ui;
    ui.open(tracePath("registers"));
    ui.type("Block x", "640");
    WindowDriver::answerFileDialog(copy, [&] { ui.press(Qt::Key_S, Qt::ControlModifier | Qt::ShiftModifier); });
  }
  WindowDriver ui;
  ui.open(copy);
  EXPECT_THAT(ui.text("registers"), AllOf(HasSubstr("640 threads"), HasSubstr("108 registers")));
  ui.click("Fix: *");
  ui.settle();
  EXPECT_EQ(ui.text("Verdict"), "This will launch");
  ui.clickTab("Source");
  ui.run();
  EXPECT_THAT(ui.text("Explanation"), HasSubstr("not its code"));
}

TEST(TraceInWindow, AFailedCopyShowsItsFixWithoutAnotherExperimentsControls) {
  const FakeDriver driver("no-gpu");
  WindowDriver ui;
  ui.open(tracePath("short-host-array"));
  EXPECT_THAT(ui.text("Trace verdict"), HasSubstr("crashed in a copy"));
  EXPECT_THAT(ui.text("Code: Allocate*"), HasSubstr("std::vector"));
  EXPECT_FALSE(ui.shows("Verdict"));
  EXPECT_FALSE(ui.shows("Device"));
  EXPECT_FALSE(ui.widget("Run")->isEnabled()) << "it would run the sample behind the trace";
  EXPECT_THAT(ui.text("Status"), HasSubstr("watched"));
  EXPECT_EQ(ui.window().windowTitle(), "Trace – launchlab");
  ui.clickTab("Limits");
  EXPECT_TRUE(ui.shows("Verdict"));
  EXPECT_TRUE(ui.shows("Block x"));
  EXPECT_TRUE(ui.shows("Device"));
  ui.clickTab("Trace");
  ui.clickSample("Volume", "Fixed");
  EXPECT_EQ(ui.text("Verdict"), "This will launch");
}

}  // namespace launchlab::test
