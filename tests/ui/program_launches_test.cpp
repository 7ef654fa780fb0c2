#include <QDir>

#include "tests/ui/program_fixture.h"

namespace launchlab::test {
using namespace engine;

TEST_F(WholeProgram, AnyLaunchBecomesTheExperimentWithItsRealData) {
  openShared();
  ui->type("Program input", "77");
  ui->run();
  clickStep("fill");
  EXPECT_THAT(ui->text("Scope"), AllOf(HasSubstr("Launch 1 of 2"), HasSubstr("window.cu:29")));
  EXPECT_EQ(ui->bench().check.plan()->launches.at(0).steps.at(0).arguments.at(1).value, experiment::Scalar(77));
  clickStep("triple");
  EXPECT_THAT(ui->text("Run"), HasSubstr("Run launch"));
  ui->type("Block x", "32");
  EXPECT_THAT(ui->text("Launch as code"), HasSubstr("<<<7, 32>>>"));
  EXPECT_THAT(ui->text("Program notice"), HasSubstr("still unfixed: window.cu:30"));
  const int programsRun = ui->bench().programRuns.latest()->number;
  ui->run();
  EXPECT_EQ(status(), Status::Ok);
  EXPECT_EQ(ui->bench().verdict.shown().verified, Verified::Full);
  EXPECT_EQ(ui->bench().programRuns.latest()->number, programsRun);
  for (const QString& view : ui->window().viewNames()) {
    ui->clickTab(view);
    EXPECT_FALSE(ui->shows("Hint")) << view.toStdString();
  }

  click("Back to the whole program");
  EXPECT_THAT(ui->text("Run"), HasSubstr("Run program"));
  EXPECT_THAT(ui->text("Verdict"), HasSubstr("The program ran"));
  EXPECT_FALSE(ui->shows("Program notice"));
  EXPECT_FALSE(ui->bench().documents.current()->isModified());
  undo();
  EXPECT_THAT(ui->text("Scope"), HasSubstr("Launch 2 of 2"));
  EXPECT_THAT(ui->text("Launch as code"), HasSubstr("<<<2, 128>>>"));

  const std::string saved = folder.path() / "triple.toml";
  WindowDriver::answerFileDialog(saved, [&] { ui->press(Qt::Key_S, Qt::ControlModifier | Qt::ShiftModifier); });
  ui->open(saved);
  EXPECT_FALSE(ui->window().viewNames().contains("Program"));
  ui->run();
  EXPECT_EQ(status(), Status::Ok);
}

TEST_F(WholeProgram, AFixFromItsRunEditsTheSourceWithUndoAndSaveWritesOnlyThat) {
  drop(tooWide);
  ui->run();
  EXPECT_EQ(status(), Status::Rejected);
  EXPECT_EQ(ui->text("Program output"), "FAIL");
  EXPECT_EQ(step("fill")->text(3), "invalid argument");
  click("Fix: *");
  const std::string fixed = source();
  EXPECT_THAT(fixed, testing::Not(HasSubstr("2048>>>")));
  undo();
  EXPECT_EQ(source(), tooWide);
  EXPECT_EQ(status(), Status::Rejected);
  click("Fix: *");
  click("Run the whole program");
  EXPECT_EQ(ui->text("Program output"), "PASS");
  EXPECT_FALSE(ui->shows("Program notice"));
  EXPECT_EQ(onDisk("my work/prog.cu"), tooWide);
  ui->press(Qt::Key_S, Qt::ControlModifier);
  EXPECT_EQ(onDisk("my work/prog.cu"), fixed);
  EXPECT_EQ(QDir(QString::fromStdString(folder.path() / "my work")).entryList(QDir::Files), QStringList{"prog.cu"});
}

TEST_F(WholeProgram, AMistakeIsSteppedToMendedBesideTheDebuggerAndRunAgain) {
  drop(replaced(replaced(tooWide, "(n + 2047) / 2048, 2048", "12, 256"), "i < n", "i <= n"));
  ui->run();
  click("Step to it");
  EXPECT_THAT(ui->text("Debugger status"), HasSubstr("The finding happens here"));
  EXPECT_THAT(ui->text("out-of-bounds"), HasSubstr("i = 3000"));

  auto* beside = qobject_cast<CodePane*>(ui->widget("Code beside the view")->parentWidget());
  beside->setFocus();
  ASSERT_TRUE(beside->find("<=", CodePane::Search::FromHere));
  ui->press(Qt::Key_Less);
  ui->settle();
  click("Run the whole program");
  EXPECT_EQ(status(), Status::Ok);
  EXPECT_EQ(ui->text("Program output"), "PASS");
}

TEST_F(WholeProgram, BeforeAnyRunAFixOrTheControlsEditTheSourceInOneStep) {
  drop(tooWide);
  click("Fix: *");
  EXPECT_THAT(source(), testing::Not(HasSubstr("2048>>>")));
  EXPECT_TRUE(ui->bench().documents.current()->isUntouchedDraft());
  EXPECT_EQ(status(), Status::Ok);
  undo();
  EXPECT_EQ(source(), tooWide);
  EXPECT_FALSE(ui->bench().documents.current()->isModified());

  ui->type("Block x", "96");
  ui->settle();
  EXPECT_THAT(ui->text("Program notice"), HasSubstr("still unfixed: prog.cu:10"));
  EXPECT_EQ(source(), tooWide);
  click("Edit the source");
  EXPECT_THAT(source(), HasSubstr(", 96>>>(y, n);"));
  EXPECT_THAT(ui->text("Launch as code"), HasSubstr("<<<32, 96>>>"));
  EXPECT_THAT(ui->text("Program notice"), HasSubstr("Edited prog.cu:10"));
  undo();
  EXPECT_EQ(source(), tooWide);
  EXPECT_THAT(ui->text("Program notice"), HasSubstr("still unfixed"));
  EXPECT_EQ(ui->bench().programRuns.latest(), nullptr);
}

TEST_F(WholeProgram, AFixToAChosenLaunchReachesTheSource) {
  drop(tooWide);
  ui->run();
  click("Experiment with this launch");
  EXPECT_EQ(status(), Status::Rejected);
  click("Fix: *");
  EXPECT_EQ(status(), Status::Ok);
  EXPECT_THAT(source(), testing::Not(HasSubstr("2048>>>")));
  undo();
  EXPECT_EQ(source(), tooWide);
  EXPECT_THAT(ui->text("Launch as code"), HasSubstr("<<<2, 2048>>>"));
}

TEST_F(WholeProgram, SweepTakesARealLaunchAndUseTheBestEditsTheSource) {
  const std::string slow = replaced(tooWide, "(n + 2047) / 2048, 2048", "(n + 2) / 3, 3");
  drop(slow);
  ui->sweep();
  EXPECT_THAT(ui->text("Scope"), HasSubstr("Launch 1 of 1"));
  click("Use the best");
  EXPECT_THAT(source(), HasSubstr(", " + ui->text("Block x") + ">>>(y, n);"));
  EXPECT_NE(source(), slow);
  undo();
  EXPECT_EQ(source(), slow);
  EXPECT_EQ(ui->text("Block x"), "3");
  click("Use the best");
  click("Run the whole program");
  EXPECT_EQ(ui->bench().programRuns.latestRun()->ending->output, "PASS\n");
  EXPECT_THAT(answer(QMessageBox::Cancel, [&] { ui->window().close(); }), HasSubstr("changes to prog.cu in"));
}

}  // namespace launchlab::test
