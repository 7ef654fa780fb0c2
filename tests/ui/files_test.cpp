#include <QImage>

#include "core/base/files.h"
#include "core/experiment/sample_index.h"
#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/window_driver.h"

namespace launchlab::test {
using namespace experiment;

class Files : public testing::Test {
 protected:
  FakeDriver driver;
  TemporaryFolder folder;
};

TEST_F(Files, SavingChangesOnlyWhatWasEdited) {
  folder.toyExperiment("");
  std::string text = readFile(dataPath("toy/scale.toml"));
  WindowDriver ui;
  ui.open(folder.write("mine.toml", text));
  ui.type("Block x", "64");
  ui.press(Qt::Key_S, Qt::ControlModifier);
  EXPECT_EQ(readFile(folder.path() / "mine.toml"), text.replace(text.find("256"), 3, "64"));
}

TEST_F(Files, ACopyElsewhereStillFindsItsFiles) {
  const Document document(loadExperiment(dataPath("toy/misbehave.toml")));
  const std::string copy = folder.write("deep/copy.toml", document.textForCopyAt(folder.path() / "deep/copy.toml"));
  EXPECT_EQ(askLaunchlab({"run", copy})["verified"], "full");
}

TEST_F(Files, ABrokenFileOpensAndSaysWhere) {
  WindowDriver ui;
  ui.open(folder.write("broken.toml", "format = 1\nsource = \n"));
  EXPECT_THAT(ui.text("Explanation"), HasSubstr("broken.toml:2:"));
  ui.run();
  ui.clickSample("Volume", "Fixed");
  EXPECT_EQ(ui.text("Verdict"), "This will launch");
}

TEST_F(Files, ItOpensOnASweepAlreadyMadeAndLaterWhereItWasLeft) {
  {
    WindowDriver ui(true);
    EXPECT_THAT(ui.text("Launch as code"), HasSubstr("add"));
    EXPECT_THAT(ui.text("Sweep origin"), HasSubstr("40 points"));
    ui.clickSample("Similarity", "As reported");
    ui.type("Block x", "7");
    ui.clickSample("Volume", "Fixed");
    ui.clickSample("Similarity", "As reported");
    ui.press(Qt::Key_Q, Qt::ControlModifier);
  }
  const WindowDriver ui(true);
  EXPECT_THAT(ui.text("Launch as code"), HasSubstr("<<<1, 7>>>"));
}

TEST_F(Files, OpenSavesAScreenshotOfWhatWasAsked) {
  const std::string picture = folder.path() / "shot.png";
  const nlohmann::json answer =
      askLaunchlab({"open", dataPath("toy/scale.toml"), "--block", "32", "--run", "--view", "timing", "--theme", "dark",
                    "--size", "1400x800", "--screenshot", picture});
  EXPECT_EQ(answer["exit"], 0);
  EXPECT_EQ(answer["verified"], "full");
  const QImage image(QString::fromStdString(picture));
  EXPECT_EQ(image.size(), QSize(1400, 800));
  EXPECT_LT(image.pixelColor(1000, 10).lightness(), 80);
  EXPECT_EQ(runLaunchlab({"open", "missing.toml", "--screenshot", picture}).exitCode, 2);
}

TEST_F(Files, WithNoDisplayItRunsTheOpeningSampleAndSavesAPicture) {
  const ScopedVariable platform("QT_QPA_PLATFORM", "");
  const ScopedVariable x11("DISPLAY", "");
  const ScopedVariable wayland("WAYLAND_DISPLAY", "");
  const Output output = runLaunchlab({}, folder.path());
  EXPECT_EQ(output.exitCode, 0);
  EXPECT_THAT(output.err, HasSubstr("There is no display"));
  EXPECT_THAT(output.out, AllOf(HasSubstr("viterbi<<<"), HasSubstr("measured")));
  EXPECT_FALSE(QImage(QString::fromStdString(folder.path() / "launchlab.png")).isNull());
}

}  // namespace launchlab::test
