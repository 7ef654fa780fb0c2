#include <QLabel>
#include <QTest>

#include "core/base/files.h"
#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/window_driver.h"
#include "ui/plots/plot.h"
#include "ui/theme.h"

namespace launchlab::test {
using namespace engine;

class MemoryViewTest : public testing::Test {
 protected:
  void openKernel(const std::string& body, const std::string& shape, const std::string& launch) {
    m_folder.write("k.cu", "__global__ void k(int* out) {\n  const int i = blockIdx.x * blockDim.x + threadIdx.x;\n" +
                               body + "\n}");
    ui().open(m_folder.write(
        "e.toml", "format = 1\nsource = 'k.cu'\n[buffers.out]\ntype = 'int32'\ninit = 'none'\nshape = " + shape +
                      "\n[[launch]]\nkernel = 'k'\nargs = ['out']\n" + launch));
    ui().clickTab("Memory");
  }

  WindowDriver& ui() { return m_ui; }
  Plot* map() { return ui().find<Plot>("Map of accesses"); }
  std::string hover(double column, double row) { return map()->describe(map()->positionOf(column, row)).toStdString(); }
  QColor colorAt(double column, double row) {
    return map()->grab().toImage().pixelColor(map()->positionOf(column, row));
  }

  void clickCell(double column, double row) {
    QTest::mouseClick(ui().window().windowHandle(), Qt::LeftButton, {},
                      map()->mapTo(&ui().window(), map()->positionOf(column, row)));
    ui().settle();
  }

  int pixelsOf(const QColor& color) {
    QWidget* canvas = map()->childAt(map()->rect().center());
    const QImage picture = canvas->grab().toImage();
    int count = 0;
    for (int y = 0; y < picture.height(); ++y)
      for (int x = 0; x < picture.width(); ++x) count += picture.pixel(x, y) == color.rgb() ? 1 : 0;
    return count;
  }

 private:
  FakeDriver m_driver{"no-gpu"};
  TemporaryFolder m_folder;
  WindowDriver m_ui;
};

TEST_F(MemoryViewTest, HoveringNamesTheThreadAndAClickLightsUpItsElements) {
  openKernel("for (int k = i; k < 500; k += 128) out[k] = k;", "[16, 32]", "block = 64\ngrid = 2");
  EXPECT_EQ(hover(6, 3), "out[3][6]\nwritten by thread 38 of block 1 (warp 1) on line 3");
  EXPECT_EQ(hover(31, 15), "out[15][31]\nnever written");
  EXPECT_NE(colorAt(6, 11), colors().accent);

  clickCell(6, 3);
  EXPECT_THAT(ui().text("Memory status"), HasSubstr("thread 38 of block 1"));
  for (const int row : {3, 7, 11, 15}) EXPECT_EQ(colorAt(6, row), colors().accent);
  EXPECT_EQ(ui().text("Access"), "Line 3 writes out[3][6]");
  ui().choose("Access", "out[15][6]");
  EXPECT_EQ(ui().text("Access verdict"), "Warp 1: 20 lanes use 80 bytes of 3 sectors: coalesced.");
}

TEST_F(MemoryViewTest, ItFollowsTheControlsWithNoRunAndDrawsOverrunsPastTheEnd) {
  openKernel("out[i] = i;", "[4, 32]", "block = 64\ngrid = 2");
  EXPECT_EQ(pixelsOf(colors().bad), 0);
  ui().type("Grid x", "3");
  ui().settle();
  EXPECT_THAT(hover(20, 5), AllOf(HasSubstr("out[180], past the end"), HasSubstr("thread 52 of block 2")));
  EXPECT_EQ(colorAt(20, 5), colors().bad);
  EXPECT_THAT(map()->chart().callouts.at(0).text.toStdString(), HasSubstr("out[128] is past its 128 elements"));
}

TEST_F(MemoryViewTest, AVolumeIsShownASliceAtATime) {
  openKernel("out[i] = i;", "[3, 4, 16]", "block = 64\ngrid = 3");
  ui().widget("Slice")->setFocus();
  ui().press(Qt::Key_Up);
  ui().settle();
  EXPECT_THAT(hover(2, 1), HasSubstr("out[1][1][2]\nwritten by thread 18 of block 1"));
}

TEST_F(MemoryViewTest, OneUnwrittenElementInAMillionShowsAndTheKeysZoomDownToIt) {
  openKernel("if (i != 512 * 1024 + 512) out[i] = i;", "[1024, 1024]", "block = 256\ngrid = 4096");
  EXPECT_EQ(pixelsOf(blend(colors().text, colors().base, 0.15)), 1);
  map()->setFocus();
  for (int step = 0; step < 8; ++step) ui().press(Qt::Key_Plus);
  EXPECT_GT(pixelsOf(blend(colors().text, colors().base, 0.15)), 100);
  EXPECT_EQ(hover(512, 512), "out[512][512]\nnever written");
}

TEST_F(MemoryViewTest, ARaceShowsItsTwoThreads) {
  openKernel("out[i / 65] = i;", "8", "block = 1\ngrid = 2");
  const QList<Caption>& callouts = map()->chart().callouts;
  ASSERT_EQ(callouts.size(), 2);
  EXPECT_EQ(callouts[0].text, "A race on out[0]\nthread 0 of block 1, line 3");
  EXPECT_THAT(callouts[1].text.toStdString(), HasSubstr("thread 0 of block 0, line 3"));
}

class BrokenCase : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(All, BrokenCase, testing::ValuesIn(caseNames("faults")),
                         [](const auto& test) { return testName(test.param); });

TEST_P(BrokenCase, TheWindowLandsOnTheViewThatShowsItsCause) {
  const FakeDriver driver("no-gpu");
  const std::filesystem::path folder = dataPath("cases/faults/" + GetParam());
  const std::string kind = nlohmann::json::parse(readFile(folder / "verdict.json"))["kind"];
  WindowDriver ui;
  ui.open(folder / "broken.toml");
  if (ui.bench().verdict.shown().status == Status::Ok) ui.run();
  ASSERT_EQ(nameOf(ui.bench().verdict.shown().findings.at(0).kind), kind);

  const std::set<std::string> inMemory{"out-of-bounds", "misaligned",  "uninitialized-read",
                                       "shared-race",   "global-race", "unwritten-output"};
  if (inMemory.contains(kind)) {
    ASSERT_EQ(ui.window().currentView(), "Memory");
    EXPECT_FALSE(ui.find<Plot>("Map of accesses")->chart().callouts.isEmpty());
  } else {
    EXPECT_EQ(ui.window().currentView().toStdString(), ui.bench().verdict.shown().findings[0].line ? "Source" : "Grid");
  }
}

TEST(AsReported, EachLandsOnTheViewThatShowsItsCauseWithNoFurtherClick) {
  const FakeDriver driver("no-gpu");
  WindowDriver ui;
  for (const auto& [sample, view] : {std::pair{"Viterbi", "Grid"},
                                     {"Volume", "Host"},
                                     {"Shapelets", "Grid"},
                                     {"Similarity", "Host"},
                                     {"Itemsets", "Memory"}}) {
    ui.clickSample(sample, "As reported");
    ui.settle();
    EXPECT_EQ(ui.window().currentView().toStdString(), view) << sample;
  }
}

}  // namespace launchlab::test
