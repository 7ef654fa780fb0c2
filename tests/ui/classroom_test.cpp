#include <QAbstractButton>
#include <QApplication>
#include <QLabel>
#include <QMenuBar>
#include <QScrollArea>
#include <QScrollBar>
#include <QTabBar>
#include <QTabWidget>
#include <QTreeWidget>

#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/window_driver.h"
#include "ui/classroom/classroom.h"
#include "ui/model/sweeper.h"
#include "ui/plots/plot.h"
#include "ui/widgets/indicator.h"

namespace launchlab::test {

using testing::Not;

class Lecture : public testing::Test {
 protected:
  void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) {
    ui.press(key, modifiers);
    ui.settle();
  }

  /// Every label, button, indicator and tool tip on show.
  std::string everythingSaid() {
    QStringList words{ui.window().windowTitle()};
    for (const QWidget* widget : ui.window().findChildren<QWidget*>())
      if (widget->isVisible())
        words << widget->property("text").toString() << widget->accessibleDescription() << widget->toolTip();
    return words.join('\n').toStdString() + ui.text("Story");
  }

  void expectNothingClipped(QSize size) {
    ASSERT_EQ(ui.window().size(), size);
    const QTabBar* tabs = ui.find<QTabWidget>("Views")->tabBar();
    EXPECT_LE(tabs->tabRect(tabs->count() - 1).right(), tabs->width());
    for (const QScrollArea* area : ui.window().findChildren<QScrollArea*>())
      EXPECT_FALSE(area->horizontalScrollBar()->isVisible()) << area->widget()->minimumSizeHint().width();
    for (const QAbstractButton* button : ui.window().findChildren<QAbstractButton*>())
      if (button->isVisible() && !button->text().isEmpty()) {
        EXPECT_GE(button->width(), button->fontMetrics().horizontalAdvance(button->text().remove('&')))
            << button->text().toStdString();
      }
    for (const char* name : {"Run", "Present", "Hide the diagnosis", "Next"}) EXPECT_TRUE(ui.shows(name)) << name;
  }

  FakeDriver driver{"no-gpu"};
  WindowDriver ui;
};

TEST_F(Lecture, AHiddenDiagnosisLeavesOnlyCudasAnswerUntilReveal) {
  ui.clickSample("Shapelets", "As reported");
  const QString landing = ui.window().currentView();
  ui.click("Hide the diagnosis");
  EXPECT_EQ(ui.window().currentView(), "Source");
  EXPECT_THAT(ui.text("Verdict"), HasSubstr("invalid argument"));
  EXPECT_FALSE(ui.shows("Fix: *"));
  for (const Indicator* indicator : ui.window().findChildren<Indicator*>())
    EXPECT_TRUE(!indicator->isVisible() || indicator->reading().mark == Mark::None);
  EXPECT_EQ(ui.find<QTreeWidget>("Experiments")->currentItem()->text(0), "Scenario 1");
  for (const QString& view : ui.window().viewNames()) {
    ui.clickTab(view);
    EXPECT_THAT(everythingSaid(), Not(HasSubstr("49,152"))) << view.toStdString();
    if (view != "Timing" && view != "Correctness" && view != "Source") {
      EXPECT_THAT(ui.text("Hint"), HasSubstr("Reveal"));
    }
  }
  ui.clickTab("Limits");
  ui.click("Reveal");
  ui.settle();
  EXPECT_THAT(everythingSaid(), HasSubstr("49,152"));
  EXPECT_TRUE(ui.shows("Fix: Opt in*"));
  EXPECT_EQ(ui.window().currentView(), landing);
}

TEST_F(Lecture, AHiddenRaceIsOnlyAWrongOutput) {
  press(Qt::Key_F9);
  ui.open("viterbi/thread-per-cell");
  EXPECT_EQ(ui.text("Verdict"), "It ran with no CUDA error, but the output is wrong (at a smaller size)");
  EXPECT_EQ(ui.window().currentView(), "Correctness");
  EXPECT_THAT(everythingSaid(), Not(HasSubstr("race")));
  EXPECT_TRUE(ui.bench().verdict.shown().findings.empty());
  press(Qt::Key_F9);
  EXPECT_TRUE(ui.shows("global-race"));
  EXPECT_EQ(ui.window().currentView(), "Memory");
}

TEST_F(Lecture, HiddenTimesDoNotSayWhatLimitsThem) {
  const auto withHoverNotes = [&](const char* plot) {
    const Chart& chart = ui.find<Plot>(plot)->chart();
    std::string words = everythingSaid() + chartAsCsv(chart).toStdString();
    for (const LegendEntry& entry : chart.legend) words += entry.meaning.toStdString();
    return words;
  };
  ui.open("transpose/naive");
  ui.run();
  ui.clickTab("Timing");
  ui.click("Pin");
  ui.settle();
  const std::string cause = ui.bench().verdict.whole().execution.estimates.at(0).bottleneck;
  const auto tells = testing::AnyOf(HasSubstr("by " + cause), HasSubstr("Transpose: naive"));
  EXPECT_THAT(ui.text("Basis of the estimate"), tells);
  press(Qt::Key_F9);
  EXPECT_THAT(withHoverNotes("Time of every run"), AllOf(HasSubstr("Estimated"), Not(tells)));

  ui.bench().sweeper.setBudget({.points = 2});
  ui.sweep();
  EXPECT_THAT(ui.text("Sweep summary"), AllOf(HasSubstr("Estimated best"), Not(HasSubstr("limited by"))));
  EXPECT_THAT(withHoverNotes("Sweep plot"), AllOf(Not(tells), Not(HasSubstr("% occupancy"))));
  press(Qt::Key_F9);
  ui.clickTab("Timing");
  EXPECT_THAT(ui.text("Sweep summary"), HasSubstr("limited by"));
}

TEST_F(Lecture, CommentsInTheCodeCannotBeReadWhileHidden) {
  const TemporaryFolder folder;
  const auto pictureWith = [&](const std::string& name, const std::string& comment) {
    folder.write(name + "/k.cu", "// " + comment + "\n__global__ void k() {}\n");
    ui.open(folder.write(name + "/k.toml",
                         "format = 1\nsource = 'k.cu'\n[[launch]]\nkernel = 'k'\nblock = 32\ngrid = 1\n"));
    ui.clickTab("Source");
    return ui.widget("Code")->grab().toImage();
  };
  EXPECT_NE(pictureWith("a", "too large"), pictureWith("b", "too small"));
  press(Qt::Key_F9);
  EXPECT_EQ(pictureWith("a", "too large"), pictureWith("b", "too small"));
}

TEST_F(Lecture, AMistakeInTheFileIsNeverHidden) {
  const TemporaryFolder folder;
  press(Qt::Key_F9);
  ui.open(folder.write("bad.toml", "format = 1\nsorce = 'a.cu'\n"));
  EXPECT_THAT(ui.text("Explanation"), HasSubstr("bad.toml:2"));
}

TEST_F(Lecture, LeavingAPresentationRestoresTheWindow) {
  ui.open("viterbi/as-reported");
  const QSize size = ui.window().size();
  const int library = ui.widget("Experiments")->width();
  const QFont font = QApplication::font();
  for (const bool byMouse : {true, false}) {
    press(Qt::Key_F11);
    EXPECT_TRUE(ui.window().isFullScreen());
    EXPECT_FALSE(ui.shows("Experiments"));
    EXPECT_FALSE(ui.window().menuBar()->isVisible());
    press(Qt::Key_1, Qt::ControlModifier);
    EXPECT_EQ(ui.window().currentView(), "Limits");
    press(Qt::Key_PageDown);
    EXPECT_EQ(ui.text("Step"), byMouse ? "Step 2 of 6" : "Step 3 of 6");
    byMouse ? ui.click("Present") : ui.press(Qt::Key_Escape);
    ui.settle();
    EXPECT_FALSE(ui.window().isFullScreen());
    EXPECT_EQ(ui.window().size(), size);
    EXPECT_EQ(ui.widget("Experiments")->width(), library);
    EXPECT_EQ(QApplication::font(), font);
  }
}

TEST_F(Lecture, NothingIsClippedOnAProjector) {
  ui.open("shapelets/as-reported");
  const double ordinary = QApplication::font().pointSizeF();
  ui.window().classroom().present(true, false);
  for (const QSize size : {QSize(1280, 720), QSize(1920, 1080)}) {
    ui.window().resize(size);
    for (const QString& view : ui.window().viewNames()) {
      SCOPED_TRACE(view.toStdString());
      ui.settle();
      ui.clickTab(view);
      expectNothingClipped(size);
    }
    EXPECT_GT(QApplication::font().pointSizeF(), 1.25 * ordinary * size.height() / 720);
    const QWidget* fix = ui.widget("Fix: *");
    EXPECT_EQ(fix->visibleRegion().boundingRect(), fix->rect());
    EXPECT_FALSE(ui.find<QAbstractScrollArea>("Story")->verticalScrollBar()->isVisible());
  }
}

TEST_F(Lecture, ASweepDoesNotPushThePresentationOffTheScreen) {
  ui.open("viterbi/fixed");
  ui.bench().sweeper.setBudget({.points = 2});
  ui.window().classroom().present(true, false);
  ui.sweep();
  expectNothingClipped({1280, 720});
}

TEST_F(Lecture, APlotLeftWithNoRoomIsHarmless) {
  ui.open("viterbi/thread-per-cell");
  for (int step = 0; step < 10; ++step) ui.press(Qt::Key_Equal, Qt::ControlModifier);
  ui.window().resize(1280, 400);
  for (const char* view : {"Memory", "Correctness"}) {
    EXPECT_NO_THROW(ui.clickTab(view));
    EXPECT_NO_THROW(ui.window().grab());
  }
}

TEST_F(Lecture, NothingIsClippedAtFourStepsOfZoom) {
  ui.open("shapelets/as-reported");
  for (int step = 0; step < 4; ++step) press(Qt::Key_Equal, Qt::ControlModifier);
  for (const QString& view : ui.window().viewNames()) {
    SCOPED_TRACE(view.toStdString());
    ui.clickTab(view);
    expectNothingClipped({1280, 720});
  }
}

}  // namespace launchlab::test
