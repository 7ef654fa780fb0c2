#include <QListWidget>
#include <QTabWidget>

#include "core/base/files.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/window_driver.h"
#include "ui/plots/plot.h"
#include "ui/theme.h"
#include "ui/views/view.h"
#include "ui/widgets/code_pane.h"

namespace launchlab::test {

class Views : public testing::Test {
 protected:
  FakeDriver driver{"no-gpu"};
  WindowDriver ui;
  TemporaryFolder folder;
};

TEST_F(Views, DrawingStartsNoWork) {
  ui.clickSample("Viterbi", "Fixed");
  Workbench& bench = ui.bench();
  int checks = 0;
  const QObject listener;
  QObject::connect(&bench.check, &LiveCheck::checked, &listener, [&] { ++checks; });
  for (const QString& name : ui.window().viewNames()) {
    ui.clickTab(name);
    bench.replay.forget();  // so that the Memory view lacks what it draws
    static_cast<View*>(ui.window().views().currentWidget())->redrawNow();
    ui.window().grab();
    EXPECT_FALSE(bench.isBusy()) << name.toStdString();
    ui.press(Qt::Key_T, Qt::ControlModifier);
    ui.press(isDarkTheme() ? Qt::Key_Plus : Qt::Key_Minus, Qt::ControlModifier);
    ui.settle();
    EXPECT_EQ(bench.replay.map(), nullptr) << name.toStdString();
  }
  EXPECT_EQ(checks, 0);
  EXPECT_EQ(bench.runs.latest(), nullptr);
}

TEST_F(Views, OnlyAMemoryViewThatIsSeenHasTheLaunchReplayed) {
  ui.clickSample("Viterbi", "Fixed");
  ui.type("Block x", "16");
  ui.settle();
  const MemoryReplay& replay = ui.bench().replay;
  const int launch = ui.bench().selection.launchIndex();
  EXPECT_EQ(replay.map(), nullptr);
  ui.clickTab("Memory");
  EXPECT_NE(replay.mapOf(launch), nullptr);
  ui.type("Block x", "8");
  ui.settle();
  EXPECT_NE(replay.mapOf(launch), nullptr);
  ui.clickTab("Grid");
  ui.type("Block x", "16");
  ui.settle();
  EXPECT_EQ(replay.mapOf(launch), nullptr);
}

TEST_F(Views, AClickOnTheLimitsMapMovesTheLaunch) {
  ui.clickSample("Viterbi", "As reported");
  ui.clickTab("Limits");
  const auto* map = ui.find<Plot>("Limits map");
  EXPECT_THAT(map->describe(map->positionOf(64, 32)).toStdString(), HasSubstr("2,048 threads per block"));
  EXPECT_THAT(ui.find<QListWidget>("Cards")->item(8)->toolTip().toStdString(), HasSubstr("the limit is 1,024"));
  ui.click("Limits map", map->positionOf(32, 8));
  EXPECT_THAT(ui.text("Launch as code"), HasSubstr("dim3(32, 8)"));
  EXPECT_EQ(ui.text("Verdict"), "This will launch");
}

TEST_F(Views, OccupancyNamesItsLimitAndTheIdleTail) {
  ui.clickSample("Shapelets", "Opted in");
  ui.type("Grid x", "256");
  ui.clickTab("Occupancy");
  EXPECT_THAT(ui.text("Occupancy summary"), HasSubstr("2 blocks per SM, 22% occupancy, limited by shared memory"));
  EXPECT_EQ(ui.find<Plot>("Waves")->chart().title, "1 wave; the last is 3% idle");
}

TEST_F(Views, AnEmptyViewSaysWhatToDo) {
  ui.clickSample("Volume", "Fixed");
  ui.press(Qt::Key_6, Qt::ControlModifier);
  EXPECT_THAT(ui.text("Hint"), HasSubstr("Press Run"));
}

TEST_F(Views, CompilerErrorsAppearOnTheirLinesAndStayText) {
  folder.write("k.cu", "__global__ void k() {\n  static_assert(false, \"<b>no</b>\");\n}\n");
  ui.open(folder.write("e.toml", "format = 1\nsource = 'k.cu'\n[[launch]]\nkernel = 'k'\nblock = 1\ngrid = 1\n"));
  EXPECT_THAT(ui.text("Explanation"), AllOf(HasSubstr("k.cu:2:"), HasSubstr("<b>no</b>")));
  EXPECT_EQ(ui.widget("Explanation")->property("textFormat").toInt(), Qt::PlainText);
  ui.clickTab("Source");
  EXPECT_EQ(ui.window().findChild<CodePane*>()->notes().at(0).line, 2);

  folder.write("k.cu", "__global__ void k() {}\n");
  ui.run();
  ui.choose("Show", "PTX");
  EXPECT_THAT(ui.window().findChild<CodePane*>()->text().toStdString(), HasSubstr(".entry"));
}

TEST_F(Views, PlotsExportAsPngPdfAndCsv) {
  ui.clickSample("Viterbi", "Fixed");
  ui.clickTab("Occupancy");
  for (const auto& [name, start] :
       {std::pair{"a.png", "\x89PNG"}, {"a.pdf", "%PDF"}, {"a.csv", "series,\"Threads per block\""}}) {
    ui.find<Plot>("Occupancy by block size")->exportTo(QString::fromStdString(folder.path() / name));
    EXPECT_TRUE(readFile(folder.path() / name).starts_with(start)) << name;
  }
  EXPECT_THAT(chartAsCsv({.series = {{"=cmd \"x\"", {}, {}, {1}, {2.5}}}}).toStdString(),
              HasSubstr(R"("'=cmd ""x""",1,2.5)"));
}

TEST_F(Views, ThemeAndTextSizeChangeByKeyboard) {
  ui.clickSample("Viterbi", "Fixed");
  ui.clickTab("Limits");
  const int before = ui.widget("Verdict")->fontMetrics().height();
  ui.press(Qt::Key_T, Qt::ControlModifier);
  for (int step = 0; step < 3; ++step) ui.press(Qt::Key_Equal, Qt::ControlModifier);
  ui.settle();
  EXPECT_LT(ui.widget("Limits map")->grab().toImage().pixelColor(10, 10).lightness(), 80);
  EXPECT_GT(ui.widget("Verdict")->fontMetrics().height(), before);
  EXPECT_EQ(ui.widget("Device")->fontMetrics().height(), ui.widget("Verdict")->fontMetrics().height());
}

}  // namespace launchlab::test
