#include <QApplication>

#include "tests/ui/sweep_fixture.h"
#include "ui/model/sweep_edits.h"

namespace launchlab::test {
using namespace experiment;

class SweepSettings : public Sweeping {
 protected:
  void openDialog() {
    ui.press(Qt::Key_F6, Qt::ShiftModifier);
    WindowDriver::waitUntil([&] { return ui.widget("Conditions")->isActiveWindow(); });
  }

  void closeWith(const QString& button) {
    click(button);
    ui.window().activateWindow();
    WindowDriver::waitUntil([&] { return ui.window().isActiveWindow(); });
    ui.settle();
  }

  const std::string& text() { return ui.bench().documents.current()->file().text; }
};

TEST_F(SweepSettings, AxesAndConditionsAreOneUndoableEdit) {
  openScale(fourBlocks);
  const std::string written = text();
  openDialog();
  EXPECT_EQ(ui.text("Values 1"), "64, 512, 128, 2048");
  EXPECT_EQ(ui.text("Number of points"), "4 points");
  click("Add an axis");
  ui.choose("Axis 2", "shared");
  ui.type("Values 2", "16..64*2");
  ui.type("Conditions", "block.x <= 1024");
  EXPECT_EQ(ui.text("Number of points"), "9 points; the conditions drop 3");
  closeWith("Apply and sweep");
  EXPECT_EQ(shown().points.size(), 9);
  EXPECT_TRUE(text().starts_with(written));
  ui.press(Qt::Key_Z, Qt::ControlModifier);
  EXPECT_EQ(text(), written);
}

TEST_F(SweepSettings, AMistakeIsNamedAndCannotBeApplied) {
  openScale(fourBlocks);
  openDialog();
  for (const auto& [typed, complaint] :
       {std::pair{"1,,2", "a value is missing"}, {"9..1", "down to"}, {"nope", "nope"}}) {
    ui.type("Values 1", typed);
    EXPECT_THAT(ui.text("Number of points"), HasSubstr(complaint));
    EXPECT_FALSE(ui.widget("Apply")->isEnabled());
  }
  ui.press(Qt::Key_Escape);
  EXPECT_FALSE(ui.shows("Conditions"));
  EXPECT_FALSE(ui.bench().documents.current()->isModified());
}

TEST_F(SweepSettings, ABrokenTableCanBeReplaced) {
  openScale("[sweep]\nblok = [1]\n");
  openDialog();
  EXPECT_THAT(ui.text("Number of points"), HasSubstr("'blok'"));
  click("Add an axis");
  ui.type("Values 1", "64, 128");
  ui.press(Qt::Key_Return);
  ui.settle();
  EXPECT_EQ(shown().points.size(), 2);
}

TEST_F(SweepSettings, EditedDefaultShapesStillMoveTheGrid) {
  openScale("", "4");
  openDialog();
  EXPECT_EQ(ui.text("Values 1"), "32..1024:32");
  ui.type("Values 1", "32, 64");
  closeWith("Apply and sweep");
  EXPECT_THAT(ui.text("Sweep origin"), HasSubstr("2 points. "));
}

TEST_F(SweepSettings, ABudgetEndsItEarlyAndEditsNothing) {
  openScale("");
  openDialog();
  ui.choose("Budget", "many points");
  ui.type("Budget amount", "5");
  closeWith("Apply and sweep");
  EXPECT_THAT(ui.text("Sweep origin"), HasSubstr("The budget ran out after 5 of 32 points"));
  EXPECT_FALSE(ui.bench().documents.current()->isModified());
  click("Resume");
  EXPECT_EQ(shown().points.size(), 10);
}

TEST(SweepTableEdits, ReplaceAndRemoveDottedKeysWhereTheyStand) {
  const std::string text = "[sweep]\nblock.x = [1]\nblock.y = [2]\nwhere = ['1']\n";
  EXPECT_EQ(withEdits(text, sweepTableEdits(text, {}, {{{"block.x", "3, 4"}}})), "[sweep]\nblock.x = [3, 4]\n");
}

}  // namespace launchlab::test
