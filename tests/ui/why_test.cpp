#include <QTest>
#include <QTreeWidget>

#include "core/base/files.h"

#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/window_driver.h"
#include "ui/plots/plot.h"

namespace launchlab::test {

class WhyInTheWindow : public testing::Test {
 protected:
  void runSample(const std::string& scenario) {
    ui.open(resourceDirectory() / "samples" / (scenario + ".toml"));
    ui.run();
  }
  void turnTo(const QString& side) {
    ui.clickTab("Timing");
    ui.click(side);
    ui.settle();
  }
  [[nodiscard]] std::string cell(const QString& table, int row, int column) const {
    return ui.find<QTreeWidget>(table)->topLevelItem(row)->text(column).toStdString();
  }

  WindowDriver ui;
};

TEST_F(WhyInTheWindow, ARunIsExplainedAndItsLineIsAClickAway) {
  runSample("transpose/bank-conflicts");
  turnTo("Show why it takes its time");
  EXPECT_THAT(ui.text("What limits it"), HasSubstr("bank conflicts"));
  EXPECT_THAT(ui.text("Change worth trying"), HasSubstr("transpose.cu:24"));
  EXPECT_THAT(ui.text("Basis of the reasons"), HasSubstr("estimated"));
  const Chart& roofline = ui.find<Plot>("Roofline")->chart();
  EXPECT_LT(roofline.series[1].y[0], roofline.series[0].y.back());
  EXPECT_TRUE(ui.find<Plot>("How busy each part is")->chart().series[0].name.startsWith("L1 and shared"));
  auto* lines = ui.find<QTreeWidget>("Costliest lines");
  QTest::mouseClick(lines->viewport(), Qt::LeftButton, {}, lines->visualItemRect(lines->topLevelItem(0)).center());
  EXPECT_EQ(ui.bench().selection.spot().line, 24);
}

TEST_F(WhyInTheWindow, TheSweepsBestPointIsExplained) {
  ui.open(resourceDirectory() / "samples/transpose/fixed.toml");
  ui.sweep();
  turnTo("Show why it takes its time");
  EXPECT_THAT(ui.text("Basis of the reasons"), HasSubstr("best point (variant = 3"));
}

TEST_F(WhyInTheWindow, TheLastTwoRunsStandSideBySide) {
  runSample("transpose/bank-conflicts");
  runSample("transpose/fixed");
  turnTo("Show two side by side");
  EXPECT_THAT(ui.text("Comparison"), testing::AnyOf(HasSubstr("less time"), HasSubstr("as fast")));
  EXPECT_EQ(cell("What differs", 0, 1), "transposeTiled<0>");
  EXPECT_THAT(cell("Lines that account for it", 0, 1), HasSubstr("transpose.cu:24"));
  ui.choose("Compare A", "Run 2");
  ui.settle();
  EXPECT_EQ(ui.find<QTreeWidget>("Lines that account for it")->topLevelItemCount(), 0);
}

}  // namespace launchlab::test
