#include "core/base/files.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/window_driver.h"

namespace launchlab::test {

TEST(AFirstVisit, GoesFromAFailingSampleToItsFixASweepAndAReport) {
  const FakeDriver driver("no-gpu");
  const TemporaryFolder folder;
  WindowDriver ui(true);
  ui.clickSample("Viterbi", "As reported");
  EXPECT_EQ(ui.window().currentView(), "Grid");
  EXPECT_THAT(ui.text("block-threads"), HasSubstr("2,048"));

  ui.click("Fix: *");
  ui.run();
  EXPECT_EQ(ui.text("Verdict"), "It ran on the simulator, and the output is right (at a smaller size)");

  ui.sweep();
  EXPECT_EQ(ui.window().currentView(), "Timing");
  ui.click("Use the best");
  ui.run();
  EXPECT_EQ(ui.text("Verdict"), "It ran on the simulator, and the output is right (at a smaller size)");

  WindowDriver::answerFileDialog(folder.path() / "report.html", [&] { ui.press(Qt::Key_E, Qt::ControlModifier); });
  EXPECT_THAT(readFile(folder.path() / "report.html"),
              AllOf(HasSubstr("the output is right"), HasSubstr("The best point is"), HasSubstr("data:image/png")));
}

TEST(AFirstVisit, AStoryStepPutsASamplesOwnCodeBackAndUndoBringsTheEdit) {
  const FakeDriver driver("no-gpu");
  WindowDriver ui;
  ui.clickSample("Vector add", "No guard");
  ui.settle();
  Document& document = *ui.bench().documents.current();
  const std::string source = document.paths().front();
  document.type(source, "// mine\n" + document.editedFile(source).text);
  ui.click("Set up this step");
  ui.settle();
  EXPECT_THAT(document.unsavedSources(), IsEmpty());
  ui.press(Qt::Key_Z, Qt::ControlModifier);
  EXPECT_THAT(document.editedFile(source).text, HasSubstr("// mine"));
}

}  // namespace launchlab::test
