#include <QDir>
#include <QProcess>
#include <fstream>

#include "tests/support/command.h"
#include "tests/support/encoded.h"
#include "tests/ui/editor_fixture.h"

namespace launchlab::test {

class EditedFiles : public Editing {
 protected:
  [[nodiscard]] QStringList journal() const {
    return QDir(QString::fromStdString(folder.path() / "state/launchlab/unsaved")).entryList({"*.json"});
  }
  void waitForText(const std::string& part) const {
    WindowDriver::waitUntil([&] { return pane().bytes().find(part) != std::string::npos; });
  }
};

TEST_F(EditedFiles, SaveWritesEveryChangedFileAndKeepsItsBytes) {
  const std::string odd = "\xEF\xBB\xBF// caf\xE9\r\n" + QString(kernel).replace("\n", "\r\n").toStdString();
  start(odd);
  retype("(i < n)", "(n > i)");
  ui->press(Qt::Key_Return);
  ui->choose("Show", "factor.h");
  retype("2", "3");
  ui->type("Block x", "96");
  ui->press(Qt::Key_S, Qt::ControlModifier);
  EXPECT_EQ(onDisk("k.cu"), replaced(odd, "(i < n)", "(n > i)\r\n  "));
  EXPECT_EQ(onDisk("factor.h"), "#define FACTOR 3\n");
  EXPECT_THAT(onDisk("e.toml"), HasSubstr("block = 96"));
  EXPECT_FALSE(ui->bench().documents.current()->isModified());
}

TEST_F(EditedFiles, ClosingAsks) {
  start();
  retype("i < n", "n > i");
  const auto quit = [&] { ui->window().close(); };
  EXPECT_THAT(answer(QMessageBox::Cancel, quit), HasSubstr("k.cu"));
  EXPECT_TRUE(ui->window().isVisible());
  answer(QMessageBox::Save, quit);
  EXPECT_FALSE(ui->window().isVisible());
  EXPECT_THAT(onDisk("k.cu"), HasSubstr("n > i"));
}

TEST_F(EditedFiles, ASampleIsEditedAsACopy) {
  launch(false);
  ui->clickSample("Viterbi", "Fixed");
  ui->clickTab("Source");
  const std::string path = ui->bench().documents.current()->paths().front();
  const std::string sample = readFile(path);
  retype("__global__", "/* mine */ __global__");
  EXPECT_THAT(ui->text("Source status"), HasSubstr("a copy of the sample"));
  ui->click("Revert the files");
  EXPECT_EQ(pane().bytes(), sample);
  ui->press(Qt::Key_Z, Qt::ControlModifier);

  WindowDriver::answerFileDialog(folder.path() / "mine", [&] { ui->press(Qt::Key_S, Qt::ControlModifier); });
  ui->settle();
  EXPECT_EQ(readFile(path), sample);
  EXPECT_THAT(onDisk("mine/viterbi.cu"), HasSubstr("/* mine */"));
  EXPECT_EQ(ui->bench().documents.current()->paths(),
            (std::vector<std::string>{folder.path() / "mine/viterbi.cu", folder.path() / "mine/plan7.h",
                                      folder.path() / "mine/fixed.toml"}));
  EXPECT_THAT(onDisk("mine/thread_per_cell.cu"), HasSubstr("__global__"));
  std::filesystem::rename(folder.path() / "mine", folder.path() / "moved");
  EXPECT_EQ(askLaunchlab({"check", folder.path() / "moved/fixed.toml"})["exit"], 0);
}

TEST_F(EditedFiles, OutsideChangesAreReloadedOrMerged) {
  start();
  std::ofstream(folder.path() / "k.cu", std::ios::app) << "// in place\n";
  waitForText("// in place");
  retype("i < n", "n > i");
  const std::string mine = pane().bytes();
  for (const std::string comment : {"// renamed once\n", "// renamed twice\n"}) {
    folder.write("k.cu", comment + kernel);
    waitForText(comment);
    EXPECT_EQ(pane().bytes(), comment + replaced(kernel, "i < n", "n > i"));
  }
  EXPECT_EQ(pane().cursorLine(), 5);
  EXPECT_THAT(ui->text("Notice"), HasSubstr("merged"));
  ui->press(Qt::Key_Z, Qt::ControlModifier);
  ui->press(Qt::Key_Z, Qt::ControlModifier);
  EXPECT_EQ(pane().bytes(), mine);
}

TEST_F(EditedFiles, AClashKeepsBothVersions) {
  const std::string mine = replaced(kernel, "i < n", "n > i");
  const std::string theirs = replaced(kernel, "i < n", "i <= n - 1");
  const auto clash = [&] {
    start();
    retype("i < n", "n > i");
    folder.write("k.cu", theirs);
    WindowDriver::waitUntil([&] { return ui->shows("Keep mine"); });
    ui->settle();
    EXPECT_EQ(pane().bytes(), mine);
  };
  for (const auto& [choice, kept, other] :
       {std::tuple{"Keep mine", mine, theirs}, {"Use the one on disk", theirs, mine}}) {
    clash();
    ui->click(choice);
    EXPECT_EQ(pane().bytes(), kept);
    EXPECT_FALSE(ui->shows("Notice"));
    ui->press(Qt::Key_Z, Qt::ControlModifier);
    EXPECT_EQ(pane().bytes(), other);
  }
  clash();
  EXPECT_THAT(answer(QMessageBox::No, [&] { ui->window().files().save(); }), HasSubstr("Replace"));
  EXPECT_EQ(onDisk("k.cu"), theirs);
  ui->click("Show both");
  EXPECT_THAT(pane().bytes(), AllOf(HasSubstr("n > i"), HasSubstr("i <= n - 1")));
}

TEST_F(EditedFiles, AnAbandonedWindowsEditsComeBackButALiveOnesAreLeftAlone) {
  const std::string source = kernel + std::string("// caf\xE9\n");
  start(source, true);
  retype("i < n", "n > i");
  WindowDriver::waitUntil([&] { return !journal().isEmpty(); });
  {
    WindowDriver second(true);
    second.open(folder.path() / "e.toml");
    EXPECT_FALSE(second.bench().documents.current()->isModified());
    second.window().close();
  }
  ui.reset();
  folder.write("k.cu", "// since\n" + source);
  launch(true);
  EXPECT_EQ(pane().bytes(), "// since\n" + replaced(source, "i < n", "n > i"));
  EXPECT_THAT(ui->text("Notice"), HasSubstr("edits to k.cu were recovered"));
  EXPECT_EQ(journal().size(), 1);
  answer(QMessageBox::Discard, [&] { ui->window().close(); });
  EXPECT_TRUE(journal().isEmpty());
}

TEST_F(EditedFiles, AUtf16FileIsShownAsTextAndSavedAsItWas) {
  const std::string text = "\uFEFF" + std::string(kernel) + "// Таблица\n";
  const auto wide = [](const std::string& utf8) { return encodedAs(utf8, "UTF-16LE"); };
  start(wide(text));
  EXPECT_THAT(pane().text().toStdString(), HasSubstr("// Таблица"));
  retype("i < n", "n > i");
  ui->press(Qt::Key_S, Qt::ControlModifier);
  EXPECT_EQ(onDisk("k.cu"), wide(replaced(text, "i < n", "n > i")));
}

TEST_F(EditedFiles, AKilledProgramsEditsComeBack) {
  start();
  const std::string path = folder.path() / "e.toml";
  EXPECT_EQ(runLaunchlab({"open", path, "--block", "32", "--screenshot", folder.path() / "shot.png"}).exitCode, 0);
  EXPECT_TRUE(journal().isEmpty());

  QProcess program;
  program.start(QString::fromStdString(programDirectory() / "launchlab"),
                {"open", QString::fromStdString(path), "--block", "96"});
  WindowDriver::waitUntil([&] { return !journal().isEmpty(); });
  program.kill();
  ASSERT_TRUE(program.waitForFinished());
  launch(true);
  ui->clickTab("Limits");
  EXPECT_THAT(ui->text("Launch as code"), HasSubstr("<<<2, 96>>>"));
  EXPECT_THAT(ui->text("Notice"), HasSubstr("edits to e.toml were recovered"));
}

TEST_F(EditedFiles, ADamagedJournalIsSetAside) {
  start(kernel, true);
  retype("i < n", "n > i");
  WindowDriver::waitUntil([&] { return !journal().isEmpty(); });
  ui.reset();
  folder.write("state/launchlab/unsaved/" + journal()[0].toStdString(), "{\"format\": 1, \"fi");
  start(kernel, true);
  EXPECT_THAT(ui->text("Notice"), HasSubstr(".damaged: is damaged"));
  EXPECT_EQ(pane().bytes(), kernel);
}

}  // namespace launchlab::test
