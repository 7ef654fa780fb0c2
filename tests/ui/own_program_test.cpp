#include <QDir>
#include <QTextDocumentFragment>
#include <QTreeWidget>

#include "tests/support/command.h"
#include "tests/ui/editor_fixture.h"

namespace launchlab::test {
using namespace engine;

class OwnProgram : public Editing {
 protected:
  static constexpr const char* program =
      "#include <cstdio>\n"
      "__global__ void fill(float* y, int n) {\n"
      "  if (threadIdx.x < n) y[threadIdx.x] = 1;\n"
      "}\n"
      "__global__ void twice(float* y) { y[threadIdx.x] *= 2; }\n"
      "int main(int argc, char** argv) {\n"
      "  int n = 64;\n"
      "  float* y;\n"
      "  cudaMalloc(&y, n * sizeof(float));\n"
      "  fill<<<1, 2048>>>(y, n);\n"
      "  twice<<<1, 32>>>(y);\n"
      "}\n";

  void drop(const std::string& source = program, bool remembers = false) {
    folder.write("mine/prog.cu", source);
    launch(remembers);
    ui->open(path("prog.cu"));
  }

  [[nodiscard]] std::string path(const std::string& name) const { return folder.path() / "mine" / name; }
  [[nodiscard]] QStringList files() const { return QDir(QString::fromStdString(path(""))).entryList(QDir::Files); }
  [[nodiscard]] uint64_t threads() const { return ui->bench().check.plan()->launches.at(0).config().block[0]; }
  [[nodiscard]] std::string text() const { return ui->bench().documents.current()->file().text; }
  void save() { ui->press(Qt::Key_S, Qt::ControlModifier); }
  void undo() {
    ui->press(Qt::Key_Z, Qt::ControlModifier);
    ui->settle();
  }
  std::string close(QMessageBox::StandardButton button) {
    return answer(button, [&] { ui->press(Qt::Key_Q, Qt::ControlModifier); });
  }
  void retypeInSource(const QString& words, const QString& with) {
    ui->clickTab("Source");
    pane().setFocus();
    retype(words, with);
  }
};

TEST_F(OwnProgram, ItGetsItsVerdictAtOnceAndNothingIsWrittenUntilSave) {
  folder.write("mine/prog.cu", program);
  launch(false);
  WindowDriver::answerFileDialog(path("prog.cu"), [&] { ui->click("Open your code…"); });
  ui->window().activateWindow();
  WindowDriver::waitUntil([&] { return ui->window().isActiveWindow(); });
  ui->settle();
  EXPECT_EQ(ui->bench().verdict.shown().status, Status::Rejected);
  EXPECT_EQ(threads(), 2048);
  save();
  EXPECT_EQ(files(), QStringList{"prog.cu"});
  ui->click("Use it alone");
  save();
  EXPECT_EQ(onDisk("mine/prog.toml"), text());
  EXPECT_EQ(onDisk("mine/prog.cu"), program);
}

TEST_F(OwnProgram, AnOutputWithNoReferenceShowsNoExpectedValue) {
  drop(replaced(program, "1, 2048", "1, 32"));
  ui->click("Use it alone");
  ui->run();
  ui->clickTab("Correctness");
  EXPECT_EQ(ui->text("Correctness summary"), "32 never written, 32 not checked");
  EXPECT_EQ(ui->find<QTreeWidget>("Worst elements")->topLevelItem(0)->text(2), "not known");
  EXPECT_FALSE(ui->shows("Output against the reference"));
}

TEST_F(OwnProgram, TheFixForAnAllocationWithoutSizeofFollowsTheSize) {
  drop(replaced(replaced(program, "n * sizeof(float));",
                         "n); float x[64] = {}; cudaMemcpy(y, x, n * sizeof(float), cudaMemcpyHostToDevice);"),
                "1, 2048", "1, 64"));
  ui->click("Fix: Allocate 256 bytes");
  EXPECT_THAT(ui->text("Program notice"), HasSubstr("still unfixed"));
  ui->click("Run the draft");
  ui->settle();
  EXPECT_EQ(ui->bench().verdict.shown().origin, Origin::Simulator);
  EXPECT_EQ(ui->bench().verdict.shown().status, Status::Ok);
  ui->type("n", "32");
  EXPECT_EQ(ui->bench().check.plan()->buffers.at(0).bytes(), 128);
}

TEST_F(OwnProgram, ADroppedPythonFileLeadsToWatch) {
  const std::string file = folder.write("net.py", "import torch\n");
  launch(false);
  EXPECT_THAT(answer(QMessageBox::Ok, [&] { ui->open(file); }),
              HasSubstr("launchlab watch --capture KERNEL -- python3 "));
}

TEST_F(OwnProgram, AnUntouchedDraftClosesWithoutAQuestionAndComesBack) {
  drop(program, true);
  EXPECT_EQ(close(QMessageBox::Cancel), "");
  ui.reset();
  ui = std::make_unique<WindowDriver>(true);
  EXPECT_EQ(threads(), 2048);
  EXPECT_EQ(ui->find<QTreeWidget>("Experiments")->currentItem()->text(0), "prog.cu");
  EXPECT_EQ(files(), QStringList{"prog.cu"});
  ui->type("Block x", "64");
  EXPECT_THAT(close(QMessageBox::Discard), HasSubstr("prog.toml"));
}

TEST_F(OwnProgram, AnUntouchedDraftFollowsTheSourceAndUndo) {
  drop();
  retypeInSource("2048", "256");
  EXPECT_EQ(threads(), 256);
  EXPECT_EQ(ui->bench().verdict.shown().status, Status::Ok);
  while (ui->bench().documents.history().canUndo()) undo();
  EXPECT_EQ(threads(), 2048);
  folder.write("mine/prog.cu", replaced(program, "2048", "128"));
  WindowDriver::waitUntil([&] { return threads() == 128; });
  EXPECT_FALSE(ui->bench().documents.current()->isModified());
}

TEST_F(OwnProgram, AnEditedDraftIsOfferedTheNewLaunchAndKeepsItsEdits) {
  drop();
  ui->type("Shared", "512");
  const std::string edited = text();
  retypeInSource("2048", "256");
  EXPECT_EQ(text(), edited);
  ui->click("Read the launch from the source again");
  EXPECT_EQ(threads(), 256);
  EXPECT_EQ(ui->text("Shared"), "512");
  EXPECT_FALSE(ui->shows("Read the launch from the source again"));
  undo();
  EXPECT_EQ(text(), edited);
  ui->click("Dismiss the notice");
  EXPECT_FALSE(ui->shows("Read the launch from the source again"));
}

TEST_F(OwnProgram, ItsSavedExperimentOpensInstead) {
  drop();
  const std::string fresh = text();
  ui->type("Shared", "512");
  save();
  drop();
  EXPECT_THAT(ui->text("Notice"), HasSubstr("Opened prog.toml"));
  EXPECT_EQ(ui->text("Shared"), "512");
  ui->click("Draft afresh");
  EXPECT_EQ(text(), fresh);
  undo();
  EXPECT_EQ(text(), onDisk("mine/prog.toml"));
  retypeInSource("2048", "256");
  ui->click("Read the launch from the source again");
  EXPECT_EQ(threads(), 256);
}

TEST_F(OwnProgram, AnotherFileOfThatNameIsNeverReplacedUnasked) {
  folder.write("mine/prog.toml", "[tool]\nname = 'other'\n");
  drop();
  ui->type("Shared", "512");
  folder.write("mine/prog-2.toml", "made = 'meanwhile'\n");
  EXPECT_THAT(answer(QMessageBox::No, [&] { save(); }), HasSubstr("prog-2.toml"));
  EXPECT_EQ(onDisk("mine/prog.toml"), "[tool]\nname = 'other'\n");
  EXPECT_EQ(onDisk("mine/prog-2.toml"), "made = 'meanwhile'\n");
}

TEST_F(OwnProgram, ADraftsEditsSurviveACrash) {
  drop(program, true);
  ui->type("Shared", "512");
  const QDir journal(QString::fromStdString(folder.path() / "state/launchlab/unsaved"));
  const auto journalled = [&] {
    const QStringList entries = QDir(journal.path()).entryList({"*.json"});
    return !entries.isEmpty() && readFile(journal.filePath(entries[0]).toStdString()).find("512") != std::string::npos;
  };
  WindowDriver::waitUntil(journalled);
  const std::string edited = text();
  ui.reset();
  launch(true);
  EXPECT_EQ(text(), edited);
  EXPECT_THAT(ui->text("Notice"), HasSubstr("recovered"));
  EXPECT_EQ(files(), QStringList{"prog.cu"});
}

TEST_F(OwnProgram, ItsKernelsAreListedAndOneCanBeChosen) {
  drop();
  EXPECT_EQ(ui->text("Signature of fill"), "fill(float* y, int n)");
  EXPECT_THAT(ui->text("Line of twice"), HasSubstr("line 5"));
  ui->click("Draft for twice");
  ui->settle();
  EXPECT_EQ(ui->bench().check.plan()->launches.size(), 1);
  EXPECT_EQ(threads(), 32);
  EXPECT_FALSE(ui->bench().documents.current()->isModified());
  retypeInSource("32>>>", "16>>>");
  EXPECT_EQ(threads(), 16);
  ui->click("Draft for the whole program");
  EXPECT_EQ(ui->bench().check.plan()->launches.size(), 2);
  undo();
  EXPECT_EQ(threads(), 16);
}

TEST_F(OwnProgram, AFileWithNoKernelOrNoFileSaysSo) {
  launch(false);
  const std::string plain = folder.write("plain.cu", "int other() { return 0; }\n");
  EXPECT_THAT(answer(QMessageBox::Ok, [&] { ui->open(plain); }), AllOf(HasSubstr("plain.cu"), HasSubstr("kernel")));
  EXPECT_THAT(answer(QMessageBox::Ok, [&] { ui->open(path("gone.cu")); }), HasSubstr("gone.cu"));
  EXPECT_EQ(ui->bench().documents.current(), nullptr);
}

TEST_F(OwnProgram, AGuessShowsTheProgramsExpressionAndTakesAnAnswer) {
  drop(replaced(program, "n = 64", "n = atoi(argv[1])"));
  EXPECT_THAT(ui->text("Reason: Parameter n"), HasSubstr("atoi(argv[1])"));
  EXPECT_TRUE(ui->shows("n is guessed"));
  ui->type("Guess: Parameter n", "2 +");
  ui->press(Qt::Key_Return);
  EXPECT_TRUE(ui->shows("Guess: Parameter n note"));
  ui->type("Guess: Parameter n", "48");
  ui->press(Qt::Key_Return);
  EXPECT_EQ(ui->text("n"), "48");
  EXPECT_FALSE(ui->shows("n is guessed"));
  undo();
  const std::string guessed = ui->text("n");
  ui->click("Accept: Parameter n");
  EXPECT_EQ(ui->text("n"), guessed);
  EXPECT_FALSE(ui->shows("Reason: Parameter n"));
}

TEST_F(OwnProgram, CodeInAGuessHasNoBackticksAndIsNeverMarkup) {
  drop(replaced(program, "n = 64", "n = count<b>(argv[1], \"&lt;\")"));
  const QString markup = QString::fromStdString(ui->text("Reason: Parameter n"));
  const std::string seen = QTextDocumentFragment::fromHtml(markup).toPlainText().toStdString();
  EXPECT_THAT(seen, AllOf(HasSubstr(" count<b>(argv[1], \"&lt;\") "), testing::Not(HasSubstr("`"))));
}

TEST_F(OwnProgram, TheCommandLineOpensItWithItsFlags) {
  folder.write("mine/prog.cu", program);
  const nlohmann::json shown =
      askLaunchlab({"open", path("prog.cu"), "--kernel", "twice", "--screenshot", folder.path() / "shot.png"});
  EXPECT_EQ(shown["status"], "ok");
  EXPECT_EQ(files(), QStringList{"prog.cu"});
}

TEST_F(OwnProgram, ClosingOffersToSaveAFinishedSweep) {
  start();
  ui->sweep();
  EXPECT_THAT(close(QMessageBox::Cancel), HasSubstr("Save the sweep of e.toml"));
  EXPECT_TRUE(ui->window().isVisible());
  WindowDriver::answerFileDialog(folder.path() / "e.sweep.json",
                                 [&] { answer(QMessageBox::Save, [&] { ui->window().close(); }); });
  EXPECT_THAT(onDisk("e.sweep.json"), HasSubstr("block.x"));
  EXPECT_FALSE(ui->window().isVisible());
  EXPECT_TRUE(ui->window().files().confirmClosing());
}

}  // namespace launchlab::test
