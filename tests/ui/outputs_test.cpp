#include "tests/support/command.h"
#include "tests/ui/editor_fixture.h"
#include "ui/model/sweeper.h"

namespace launchlab::test {

class WindowOutputs : public Editing {
 protected:
  /// Types a name into the dialog that `action` opens, and answers what is asked or said next, which it returns.
  std::string saveAs(const std::string& name, QMessageBox::StandardButton button, const std::function<void()>& action) {
    std::string said = answer(button, [&] { WindowDriver::answerFileDialog(folder.path() / name, action); });
    comeBack();
    return said;
  }
  std::string exportReport(const std::string& name, QMessageBox::StandardButton button) {
    return saveAs(name, button, [&] { ui->press(Qt::Key_E, Qt::ControlModifier); });
  }
  std::string quit(QMessageBox::StandardButton button) {
    std::string asked = answer(button, [&] { ui->window().close(); });
    if (ui->window().isVisible()) comeBack();
    return asked;
  }
  /// As a window manager would after a dialog.
  void comeBack() {
    ui->window().activateWindow();
    WindowDriver::waitUntil([&] { return QApplication::activeWindow() == &ui->window(); });
  }

  FakeDriver driver;
};

TEST_F(WindowOutputs, AnExportSparesInputsAndOtherKindsAndKeepsAnEarlierOne) {
  folder.write("secret.h", "// private words\n");
  start(std::string("#if 0\n#include \"secret.h\"\n#endif\n") + kernel);
  folder.write("notes.txt", "mine");
  EXPECT_THAT(exportReport("notes.txt", QMessageBox::Ok), HasSubstr("is not a report"));
  EXPECT_EQ(onDisk("notes.txt"), "mine");
  std::filesystem::create_symlink("factor.h", folder.path() / "link.txt");
  EXPECT_THAT(exportReport("link.txt", QMessageBox::Ok), HasSubstr("a file that it reads"));

  EXPECT_EQ(exportReport("r.html", QMessageBox::Yes), "");
  const std::string first = onDisk("r.html");
  EXPECT_THAT(first, AllOf(HasSubstr("#define FACTOR"), Not(HasSubstr("private words"))));
  ui->type("Block x", "128");
  exportReport("r.html", QMessageBox::No);
  EXPECT_EQ(onDisk("r.html"), first);
  EXPECT_THAT(exportReport("r.html", QMessageBox::Yes), HasSubstr("r.html.old"));
  EXPECT_EQ(onDisk("r.html.old"), first);
  EXPECT_NE(onDisk("r.html"), first);
}

TEST_F(WindowOutputs, SaveAsSparesTheSourceAndWritesRelativePaths) {
  start();
  const auto saveCopy = [&] { ui->press(Qt::Key_S, Qt::ControlModifier | Qt::ShiftModifier); };
  EXPECT_THAT(saveAs("k.cu", QMessageBox::Ok, saveCopy), HasSubstr("a file that it reads"));
  EXPECT_EQ(onDisk("k.cu"), kernel);
  folder.write("sub/other", "");
  saveAs("sub/copy.toml", QMessageBox::Ok, saveCopy);
  EXPECT_THAT(onDisk("sub/copy.toml"), HasSubstr("\"../k.cu\""));
}

TEST_F(WindowOutputs, ClosingAsksAboutEverySweepThatIsNotSaved) {
  start();
  ui->sweep();
  ui->sweep();
  saveAs("second.json", QMessageBox::Ok, [&] { ui->click("Save…"); });
  EXPECT_THAT(onDisk("second.json"), HasSubstr("\"experiment\": \"e.toml\""));
  EXPECT_THAT(quit(QMessageBox::Cancel), HasSubstr("Sweep 1"));
  ui->clickSample("Volume", "Fixed");
  ui->bench().sweeper.setBudget({.points = 1});
  ui->sweep();
  EXPECT_THAT(quit(QMessageBox::Cancel), HasSubstr("unfinished sweep of volume/fixed"));
  EXPECT_TRUE(ui->window().isVisible());
  quit(QMessageBox::NoToAll);
  EXPECT_FALSE(ui->window().isVisible());
}

TEST_F(WindowOutputs, AScreenshotSparesAFileOfAnotherKind) {
  start();
  const Output output = runLaunchlab({"open", "e.toml", "--run", "--screenshot", "k.cu"}, folder.path());
  EXPECT_EQ(output.exitCode, 2);
  EXPECT_EQ(onDisk("k.cu"), kernel);
}

}  // namespace launchlab::test
