#include <QHelpEvent>
#include <QToolTip>

#include "tests/ui/editor_fixture.h"
#include "ui/model/memory_replay.h"
#include "ui/model/sweeper.h"

namespace launchlab::test {
using namespace engine;

TEST_F(Editing, AHalfTypedEditIsMarkedAndDisturbsNothing) {
  start();
  retype("int i", "int j");
  ASSERT_FALSE(pane().notes().isEmpty());
  EXPECT_EQ(pane().notes()[0].line, 4);
  EXPECT_THAT(pane().notes()[0].text.toStdString(), HasSubstr("\"i\""));
  EXPECT_EQ(pane().cursorLine(), 3);

  retype("FACTOR;", "FACTOR");
  const QPoint cursor = pane().cursorPoint();
  keys(" @");
  ui->press(Qt::Key_Backspace);
  ui->press(Qt::Key_Backspace);
  ui->settle();
  EXPECT_EQ(pane().cursorPoint(), cursor);
  EXPECT_TRUE(pane().hasFocus());
  EXPECT_EQ(ui->window().currentView(), "Source");
  EXPECT_EQ(onDisk("k.cu"), kernel);

  ui->click("Show line 4");
  EXPECT_EQ(pane().cursorLine(), 4);
  while (ui->bench().documents.history().canUndo()) ui->press(Qt::Key_Z, Qt::ControlModifier);
  ui->settle();
  EXPECT_EQ(pane().bytes(), kernel);
  EXPECT_TRUE(pane().notes().isEmpty());
  ui->press(Qt::Key_Y, Qt::ControlModifier);
  EXPECT_THAT(pane().bytes(), HasSubstr("int j"));
}

TEST_F(Editing, ANoteAboveTheCursorDoesNotMoveIt) {
  start();
  ui->press(Qt::Key_F, Qt::ControlModifier);
  keys("* FACTOR;");
  ui->press(Qt::Key_Escape);
  ui->press(Qt::Key_End);
  ui->settle();
  const int height = pane().cursorPoint().y();
  folder.write("k.cu", replaced(kernel, "blockDim", "blockDum"));
  WindowDriver::waitUntil([&] { return !pane().notes().isEmpty(); });
  EXPECT_EQ(pane().cursorLine(), 5);
  EXPECT_EQ(pane().cursorPoint().y(), height);
}

TEST_F(Editing, AnEditIsVerifiedAgainstTheSavedSourceUntilItIsSaved) {
  start();
  retype("x[i] * FACTOR", "x[i] + i");
  ui->run();
  EXPECT_EQ(ui->bench().verdict.shown().verified, Verified::Full);

  ui->clickTab("Source");
  retype("] + i", "] - i");
  EXPECT_TRUE(ui->bench().check.isStale(*ui->bench().runs.latest()));
  ui->run();
  ASSERT_EQ(ui->bench().verdict.shown().status, Status::WrongResult);
  EXPECT_THAT(ui->text("mismatch"), HasSubstr("differ from the saved source"));
  ui->press(Qt::Key_S, Qt::ControlModifier);
  ui->run();
  EXPECT_EQ(ui->bench().verdict.shown().status, Status::Ok);
}

TEST_F(Editing, AnEditThatChangesNoInstructionVerifiesNothing) {
  start();
  retype("if (i < n)", "/* guard */ if (i < n)");
  ui->run();
  EXPECT_EQ(ui->bench().verdict.shown().status, Status::Ok);
  EXPECT_EQ(ui->bench().verdict.shown().verified, Verified::None);
}

TEST_F(Editing, AMendedKernelIsNotComparedWithTheBrokenOne) {
  for (const auto& [broken, mended] : {std::pair{"x[i + 1]", "x[i]"}, {"z[i]", "x[i]"}}) {
    start(replaced(kernel, mended, broken));
    retype(broken, mended);
    ui->run();
    EXPECT_EQ(ui->bench().verdict.shown().status, Status::Ok) << broken;
    EXPECT_THAT(ui->text("baseline"), HasSubstr("was not compared"));
  }
}

TEST_F(Editing, SweepsAndReplaysUseTheUnsavedHeader) {
  start();
  ui->sweep();
  const std::string savedHash = ui->bench().sweeper.shown()->result->origin.sourceHash;
  ui->clickTab("Source");
  ui->choose("Show", "factor.h");
  retype("2", "x[i + 1]");
  ui->clickTab("Memory");
  EXPECT_TRUE(hasError(ui->bench().replay.map()->run.result.findings));

  ui->clickTab("Source");
  retype("x[i + 1]", "(1 + 1)");
  ui->sweep();
  const SweepResult& sweep = *ui->bench().sweeper.shown()->result;
  EXPECT_NE(sweep.origin.sourceHash, savedHash);
  EXPECT_FALSE(ui->shows("Stale"));
  ui->press(Qt::Key_S, Qt::ControlModifier);
  ui->settle();
  EXPECT_FALSE(ui->shows("Stale"));
}

TEST_F(Editing, TheExperimentIsEditedLikeAnyFile) {
  start();
  ui->choose("Show", "e.toml");
  retype("block = 64", "block = 2048");
  EXPECT_THAT(ui->text("Launch as code"), HasSubstr("<<<2, 2048>>>"));
  keys(" =");
  ui->settle();
  EXPECT_EQ(pane().notes().at(0).line, 14);
  ui->press(Qt::Key_Backspace);
  ui->type("Block x", "96");
  EXPECT_THAT(pane().bytes(), HasSubstr("block = 96"));
}

TEST_F(Editing, ARaceIsMarkedOnBothLinesWhichFollowTheTextAndLeadToItsElement) {
  start(
      "__global__ void scale(const float* x, float* y, int n) {\n"
      "  __shared__ float s[64];\n"
      "  s[threadIdx.x] = x[threadIdx.x];\n"
      "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
      "  if (i < n) y[i] = s[63 - threadIdx.x];\n"
      "}\n");
  ui->choose("Device", "T4");  // a GPU may get the race right
  ui->run();
  ui->clickTab("Limits");
  ui->widget("Show line 3")->setFocus();
  ui->press(Qt::Key_Space);
  ui->settle();
  EXPECT_EQ(ui->window().currentView(), "Source");
  EXPECT_EQ(pane().cursorLine(), 3);
  const auto lines = [&] {
    std::set<int> marked;
    for (const LineNote& note : pane().notes()) marked.insert(note.line);
    return marked;
  };
  EXPECT_EQ(lines(), (std::set{3, 5}));

  ui->click("Margin", pane().margin().markerRect(5).center());
  EXPECT_EQ(ui->window().currentView(), "Memory");
  ui->click("Show line 5");
  ui->click("Show the element");
  ui->settle();
  EXPECT_THAT(ui->text("Array"), testing::StartsWith("s"));

  ui->click("Show line 3");
  ui->press(Qt::Key_End);
  ui->press(Qt::Key_Return);
  keys("__syncthreads();");
  ui->settle();
  EXPECT_THAT(pane().bytes(), HasSubstr("];\n  __syncthreads();\n"));
  EXPECT_EQ(lines(), (std::set{3, 6}));
  EXPECT_TRUE(pane().notes()[0].stale);
  ui->run();
  ui->clickTab("Source");
  EXPECT_THAT(lines(), testing::IsEmpty());
}

TEST_F(Editing, TheMarginFlagsWastefulLinesAndExplainsThem) {
  start(
      "__global__ void scale(const float* x, float* y, int n) {\n"
      "  __shared__ float s[2048];\n"
      "  float v = x[threadIdx.x % 12 * 8];\n"
      "  s[threadIdx.x * 32] = v;\n"
      "  __syncthreads();\n"
      "  if (threadIdx.x == 0)\n"
      "    y[blockIdx.x] = s[32] * n;\n"
      "}\n");
  ui->click("Count the cost");
  WindowDriver::waitUntil([&] { return !pane().margin().bars().isEmpty(); });
  std::map<int, std::string> flags;
  double shares = 0;
  for (const LineBar& bar : pane().margin().bars()) {
    if (!bar.flags.isEmpty()) flags[bar.line] = bar.flags.toStdString();
    shares += bar.share;
  }
  EXPECT_EQ(flags[3], "U");
  EXPECT_EQ(flags[4], "B");
  EXPECT_THAT(flags[7], HasSubstr("I"));
  EXPECT_NEAR(shares, 1, 0.1);
  QHelpEvent hover(QEvent::ToolTip, pane().margin().barRect(4).center(), {});
  QApplication::sendEvent(&pane().margin(), &hover);
  EXPECT_THAT(QToolTip::text().toStdString(), HasSubstr("Bank conflicts: 124 extra"));

  ui->click("Code", {200, 2});
  ui->press(Qt::Key_Home, Qt::ControlModifier);
  ui->press(Qt::Key_Return);
  ui->settle();
  EXPECT_TRUE(pane().margin().bars().at(0).stale);
  const QList<LineBar> moved = pane().margin().bars();
  ui->run();
  ui->clickTab("Source");
  ASSERT_EQ(pane().margin().bars().size(), moved.size()) << "the baseline's lines are not counted";
  for (qsizetype i = 0; i < moved.size(); ++i) {
    EXPECT_EQ(pane().margin().bars()[i].line, moved[i].line);
    EXPECT_EQ(pane().margin().bars()[i].share, moved[i].share);
  }
}

}  // namespace launchlab::test
