#include <QLabel>

#include "tests/ui/editor_fixture.h"
#include "ui/model/sweeper.h"
#include "ui/theme.h"

namespace launchlab::test {
using namespace engine;
namespace {

class Verdicts : public Editing {
 protected:
  [[nodiscard]] bool isMarked(Mark mark) const {
    const QLabel* icon = ui->find<QLabel>("Verdict's mark");
    return icon->pixmap().toImage() == markIcon(mark).pixmap(icon->fontMetrics().height() * 3 / 2).toImage();
  }
};

TEST_F(Verdicts, TheGreenTickIsForAnIndependentReferenceAlone) {
  start();
  EXPECT_TRUE(isMarked(Mark::None));
  ui->run();
  EXPECT_THAT(ui->text("Verdict"), HasSubstr("was not verified"));
  EXPECT_TRUE(isMarked(Mark::None));
  retype("x[i] * FACTOR", "fmaf(x[i], FACTOR, 0.0f)");
  ui->run();
  EXPECT_EQ(ui->text("Verdict"), "It ran on the simulator, and the output is the same as the saved source");
  EXPECT_TRUE(isMarked(Mark::Same));
  ui->open(folder.write("known.toml", replaced(experiment, "'baseline'", "{ each = '2 * i' }")));
  ui->run();
  EXPECT_EQ(ui->text("Verdict"), "It ran on the simulator, and the output is right");
  EXPECT_TRUE(isMarked(Mark::Good));
}

TEST_F(Verdicts, SaveRetiresADifferenceFromTheSavedSource) {
  start();
  retype("* FACTOR", "* 3");
  ui->run();
  EXPECT_THAT(ui->text("Verdict"), HasSubstr("differs from the saved source"));
  ui->sweep();
  EXPECT_EQ(ui->bench().sweeper.whatChanged(), "");
  ui->press(Qt::Key_S, Qt::ControlModifier);
  ui->settle();
  EXPECT_EQ(ui->text("Verdict"), "This will launch");
  EXPECT_EQ(ui->bench().sweeper.whatChanged(), "the baseline has");
  const std::string report = folder.path() / "report.txt";
  WindowDriver::answerFileDialog(report, [&] { ui->press(Qt::Key_E, Qt::ControlModifier); });
  EXPECT_THAT(readFile(report), AllOf(HasSubstr("its verdict is left out"), Not(HasSubstr("differs from"))));
}

TEST_F(Verdicts, AGpusTimesComeFirstAndTheSimulatorsFindingsAfter) {
  const FakeDriver driver;
  start(
      "extern \"C\" __global__ void scale(float* y, const float* x, float factor, int n) {\n"
      "  __shared__ volatile int seen;\n"
      "  seen = threadIdx.x;\n"
      "  if (threadIdx.x < n) y[threadIdx.x] = factor * x[threadIdx.x];\n}\n");
  ui->open(folder.write("racy.toml",
                        "format = 1\nsource = 'k.cu'\n[buffers.x]\ntype = 'float32'\nshape = 64\ninit = 1\n"
                        "[buffers.y]\ntype = 'float32'\nshape = 64\ninit = 'none'\nexpect = 2\n"
                        "[[launch]]\nkernel = 'scale'\nblock = 64\ngrid = 1\nargs = ['y', 'x', 2.0, 64]\n"));
  std::vector<Checks> seen;
  QObject listener;
  QObject::connect(&ui->bench().runs, &Runs::finished, &listener, [&] {
    seen.push_back(ui->bench().verdict.shown().checks);
    EXPECT_NE(ui->bench().runs.latest()->timingOf(0), nullptr);
    EXPECT_TRUE(isMarked(seen.size() == 1 ? Mark::Waiting : Mark::Bad));
  });
  ui->run();
  EXPECT_THAT(seen, ElementsAre(Checks::Pending, Checks::All));
  EXPECT_THAT(ui->text("shared-race"), HasSubstr("k.cu:3"));
}

}  // namespace
}  // namespace launchlab::test
