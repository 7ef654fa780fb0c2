#include <QDockWidget>
#include <QSettings>
#include <QTableView>
#include <QTest>

#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/window_driver.h"
#include "ui/plots/plot.h"
#include "ui/widgets/code_pane.h"

namespace launchlab::test {

class LinkedPanes : public testing::Test {
 protected:
  /// out[y][x] is in[x][y] by way of a tile, but one too large in its last row.
  void openTranspose(bool hasReference = true) {
    folder.write("k.cu",
                 "__global__ void k(const int* in, int* out, int fault) {\n"
                 "  __shared__ int tile[8][8];\n"
                 "  const int x = threadIdx.x, y = threadIdx.y;\n"
                 "  tile[y][x] = in[y * 8 + x];\n"
                 "  __syncthreads();\n"
                 "  const int turned = tile[x][y];\n"
                 "  out[y * 8 + x] = turned + (fault && y == 7);\n"
                 "}\n");
    ui->open(folder.write("e.toml", std::string("format = 1\nsource = 'k.cu'\nparams.fault = 1\n") +
                                        (hasReference ? "baseline.fault = 0\n" : "") +
                                        "buffers.in = { type = 'int32', shape = [8, 8], init = 'iota' }\n"
                                        "buffers.out = { type = 'int32', shape = [8, 8], init = 'none'" +
                                        (hasReference ? ", expect = 'baseline'" : "") +
                                        " }\n[[launch]]\nkernel = 'k'\nblock = [8, 8]\ngrid = 1\n"
                                        "args = ['in', 'out', 'fault']\n"));
  }

  void clickIn(const QString& name, double column, double row) {
    const Plot* plot = ui->find<Plot>(name);
    ui->click(name, plot->positionOf(column, row));
    ui->settle();
  }

  std::string number(const QString& side, int row, int column) {
    return ui->find<QTableView>(side + " as numbers")->model()->index(row, column).data().toString().toStdString();
  }

  const Spot& spot() { return ui->bench().selection.spot(); }

  FakeDriver driver{"no-gpu"};
  TemporaryFolder folder;
  std::optional<WindowDriver> ui{std::in_place};
};

TEST_F(LinkedPanes, TheCodeStaysBesideEveryPictureWithin720Lines) {
  openTranspose();
  for (const QString& view : ui->window().viewNames()) {
    ui->clickTab(view);
    EXPECT_EQ(ui->shows("Code beside the view"), view != "Source") << view.toStdString();
    EXPECT_EQ(ui->window().size(), QSize(1280, 720)) << view.toStdString();
    EXPECT_LT(ui->window().minimumSizeHint().height(), 660) << view.toStdString();
  }
}

TEST_F(LinkedPanes, AnElementLeadsToItsThreadAndLineInEveryView) {
  openTranspose();
  ui->clickTab("Data");
  clickIn("Values as a picture", 3, 7);
  EXPECT_EQ(spot().line, 7);
  EXPECT_THAT(ui->text("Data status"), HasSubstr("out[7][3] = 32"));

  ui->clickTab("Memory");
  EXPECT_THAT(ui->text("Memory status"), HasSubstr("thread (3, 7)"));
  EXPECT_EQ(ui->text("Access"), "Line 7 writes out[7][3]");

  ui->clickTab("Debug");
  EXPECT_THAT(ui->text("Debugger status"), AllOf(HasSubstr("line 7"), HasSubstr("thread (3, 7)")));
  ui->press(Qt::Key_F7);
  ui->clickTab("Memory");
  EXPECT_EQ(ui->text("Access"), "Line 6 reads tile[3][7]");
}

TEST_F(LinkedPanes, ALineOfTheCodeChoosesItsAccessInATileOfTheDeclaredShape) {
  openTranspose();
  ui->clickTab("Memory");
  ui->click("Code beside the view", {150, 5});
  ui->press(Qt::Key_Home, Qt::ControlModifier);
  for (int presses = 0; presses < 20 && ui->bench().selection.chosenLine().line != 4; ++presses)
    ui->press(Qt::Key_Down);
  ui->settle();
  EXPECT_EQ(ui->text("Access"), "Line 4 writes tile[0][0]");
  EXPECT_THAT(ui->text("Memory status"), HasSubstr("tile [8, 8]"));
  EXPECT_EQ(ui->find<Plot>("Map of accesses")->chart().raster.value_or(Raster{}).label(9), "t9");
}

TEST_F(LinkedPanes, DataIsShownBesideItsReferenceAndAlsoWithNone) {
  openTranspose();
  ui->clickTab("Data");
  ui->choose("Show the data as", "Numbers");
  EXPECT_EQ(number("Values", 7, 1), "16");
  EXPECT_EQ(number("Expected", 7, 1), "15");
  EXPECT_EQ(number("Difference", 7, 1), "1");
  EXPECT_EQ(number("Difference", 6, 1), "0");

  ui->choose("Buffer", "in");
  EXPECT_EQ(number("Values", 2, 5), "21");
  EXPECT_FALSE(ui->shows("Expected as numbers"));
  ui->choose("Show the data as", "Curve");
  EXPECT_EQ(seriesNamed(ui->find<Plot>("Values as a picture")->chart(), "in").y.back(), 63);
}

TEST_F(LinkedPanes, TheControlsFoldUntilTheyAreAskedFor) {
  openTranspose(false);
  ui->clickTab("Memory");
  EXPECT_FALSE(ui->shows("Block x"));
  EXPECT_THAT(ui->text("Launch in one line"), HasSubstr("dim3(8, 8)"));
  ui->press(Qt::Key_B, Qt::AltModifier);
  EXPECT_TRUE(ui->shows("Block x"));
  ui->clickTab("Data");
  EXPECT_TRUE(ui->shows("Block x"));
}

TEST_F(LinkedPanes, AFailingRunLeavesTheUserInTheEditor) {
  openTranspose();
  ui->clickTab("Source");
  ui->run();
  EXPECT_EQ(ui->bench().verdict.shown().status, engine::Status::WrongResult);
  EXPECT_EQ(ui->window().currentView(), "Source");
}

TEST_F(LinkedPanes, TheLayoutIsRemembered) {
  ui.emplace(true);
  const QWidget* verdict = ui->widget("Verdict pane");
  const QPoint bar = verdict->pos() + QPoint(40, -3);
  const int before = verdict->height();
  QTest::mousePress(ui->window().windowHandle(), Qt::LeftButton, {}, bar);
  QTest::mouseMove(ui->window().windowHandle(), bar + QPoint(0, 50));
  WindowDriver::waitUntil([&] { return verdict->height() != before; });
  QTest::mouseRelease(ui->window().windowHandle(), Qt::LeftButton, {}, bar + QPoint(0, 50));
  const int dragged = verdict->height();
  ui->window().close();

  ui.emplace(true);
  ui->window().resize(1280, 720);
  EXPECT_EQ(ui->widget("Verdict pane")->height(), dragged);
  ui->click("Put the controls away");
  ui->window().close();

  ui.emplace(true);
  EXPECT_FALSE(ui->shows("Launch pane"));
  QSettings("launchlab", "window").clear();
}

TEST_F(LinkedPanes, AWideWindowGivesTheCodeAColumnAndKeepsTheControls) {
  ui->window().resize(3840, 2160);
  openTranspose();
  ui->clickTab("Debug");
  EXPECT_TRUE(ui->shows("Block x"));
  EXPECT_GT(ui->widget("Code pane")->x(), ui->widget("Views")->x());
}

TEST_F(LinkedPanes, TheFirstScreensPlotFollowsTheSliderIntoAFailure) {
  QSettings("launchlab", "window").clear();
  ui.emplace(true);
  const auto ringed = [&] {
    const Chart& chart = ui->find<Plot>("Sweep plot")->chart();
    return chart.x.valueAt(seriesNamed(chart, "Loaded").x.value(0, -1));
  };
  EXPECT_EQ(ringed(), 64);
  ui->widget("Block slider")->setFocus();
  ui->press(Qt::Key_Right);
  ui->settle();
  EXPECT_EQ(ringed(), 96);
  ui->press(Qt::Key_End);
  ui->settle();
  EXPECT_EQ(ringed(), 1280);
  EXPECT_THAT(ui->text("block-threads"), HasSubstr("1,024"));
}

}  // namespace launchlab::test
