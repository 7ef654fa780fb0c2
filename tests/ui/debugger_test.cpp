#include <QMenu>
#include <QPushButton>
#include <QTableView>
#include <QTest>

#include "core/base/files.h"
#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/window_driver.h"
#include "ui/views/debug/timeline.h"

namespace launchlab::test {

class DebugViewTest : public testing::Test {
 protected:
  /// The body starts on line 3.
  void openKernel(const std::string& body) {
    folder.write("k.cu", "__global__ void k(float* out) {\n  const int t = threadIdx.x;\n" + body + "\n}");
    ui.open(folder.write("e.toml",
                         "format = 1\nsource = 'k.cu'\n[buffers.out]\ntype = 'float32'\ninit = 'none'\nshape = 128\n"
                         "[[launch]]\nkernel = 'k'\nargs = ['out']\nblock = 64\ngrid = 2"));
    ui.clickTab("Debug");
  }

  void click(const QString& name) {
    ui.click(name);
    ui.settle();
  }

  void runTo(const QString& button, const QString& target) {
    QMenu* menu = ui.find<QPushButton>(button)->menu();
    menu->popup({});
    for (QAction* action : menu->actions())
      if (action->text() == target) QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(action).center());
    ui.window().activateWindow();
    ui.settle();
  }

  const Debugger& debugger() { return ui.bench().debugger; }
  int line() { return debugger().playback()->lineOf(debugger().step()).line; }
  std::string status() { return ui.text("Debugger status"); }

  /// The rows' headers, as "int t = 3".
  std::vector<std::string> variables() {
    const QAbstractItemModel* model = ui.find<QTableView>("Variables")->model();
    std::vector<std::string> rows(model->rowCount());
    for (int row = 0; std::string & text : rows) text = model->headerData(row++, Qt::Vertical).toString().toStdString();
    return rows;
  }

  QTableView* elements() { return ui.find<QTableView>("Array's values"); }
  std::string element(int row, int column) {
    return elements()->model()->index(row, column).data().toString().toStdString();
  }

  const std::string tiled =
      "  __shared__ float tile[4][16];\n"
      "  tile[t / 16][t % 16] = t;\n"
      "  __syncthreads();\n"
      "  float sum = 0;\n"
      "  for (int k = 0; k < 4; ++k)\n"
      "    sum += tile[k][t % 16];\n"
      "  out[blockIdx.x * 64 + t] = t == 40 ? sqrtf(-sum) : sum;";
  FakeDriver driver{"no-gpu"};
  TemporaryFolder folder;
  WindowDriver ui;
};

TEST_F(DebugViewTest, SteppingBackUndoesEachStepWithItsVariablesAndMemory) {
  openKernel(tiled);
  EXPECT_EQ(line(), 2);
  std::vector<std::pair<int, std::vector<std::string>>> seen;
  for (int steps = 0; steps < 10; ++steps) {
    seen.emplace_back(line(), variables());
    ui.press(Qt::Key_F8);
  }
  EXPECT_THAT(variables(), testing::Contains("float sum = 48"));
  EXPECT_EQ(ui.text("Array"), "shared tile[4][16]");
  EXPECT_EQ(element(3, 2), "50");
  for (; !seen.empty(); seen.pop_back()) {
    click("Step back");
    EXPECT_EQ(std::pair(line(), variables()), seen.back());
  }
  EXPECT_EQ(element(3, 2), "unset");
  click("Step back");
  EXPECT_THAT(status(), HasSubstr("first recorded line"));
}

TEST_F(DebugViewTest, RunsToABarrierAWriteAndTheFirstNan) {
  openKernel(tiled);
  runTo("Run to", "A barrier");
  EXPECT_EQ(line(), 5);

  ui.choose("Array", "tile");
  QTest::mouseClick(elements()->viewport(), Qt::LeftButton, {},
                    elements()->visualRect(elements()->model()->index(2, 3)).center());
  runTo("Run to", "A write of the chosen element");
  EXPECT_THAT(status(), testing::AllOf(HasSubstr("line 4"), HasSubstr("is thread 35")));

  runTo("Run to", "The first NaN");
  EXPECT_THAT(status(), testing::AllOf(HasSubstr("line 9"), HasSubstr("is thread 40")));
}

TEST_F(DebugViewTest, TheTimelineScrubsAndAnyBlockCanBeChosen) {
  openKernel("  const int i = blockIdx.x * 64 + t;\n  if (t % 2)\n    out[i] = 1;\n  else\n    out[i] = 2;");
  ui.type("blockIdx.x", "1");
  ui.press(Qt::Key_Return);
  ui.settle();
  const std::optional<engine::Moment> odd = findVisit(*debugger().playback(), {.file = "k.cu", .line = 5, .warp = 1});
  ASSERT_TRUE(odd);
  ui.click("Timeline", static_cast<Timeline*>(ui.widget("Timeline"))->positionOf(odd.value_or(engine::Moment{})));
  ui.settle();
  EXPECT_THAT(status(), HasSubstr("Lanes 1, 3, 5"));
  EXPECT_THAT(variables(), testing::Contains("int i = 97"));
}

TEST_F(DebugViewTest, ARaceIsReplayedInTheOtherOrder) {
  openKernel(
      "  __shared__ float s[64];\n  s[t] = 1;\n  __syncthreads();\n  const float next = s[(t + 32) % 64];\n"
      "  s[t] = 2;\n  out[blockIdx.x * 64 + t] = next;");
  ui.run();
  click("Step to it");
  EXPECT_THAT(ui.text("Race"), HasSubstr("with no barrier between"));
  click("In the other order");
  EXPECT_THAT(ui.text("Race"), HasSubstr("out[0]"));
}

TEST_F(DebugViewTest, AStorysStepChoosesTheMoment) {
  openKernel(tiled);
  folder.write("story.md",
               "## One\nText.\n```launchlab\nexperiment = 'lesson.toml'\n"
               "stop = { line = 8, visit = 3, block = 1, warp = 1 }\n```\n");
  ui.open(folder.write("lesson.toml", "story = 'story.md'\n" + readFile(folder.path() / "e.toml")));
  click("Set up this step");
  EXPECT_THAT(status(), HasSubstr("warp 1 are about to run line 8"));
  EXPECT_THAT(variables(), testing::Contains("int k = 2"));
}

struct FaultAndValue {
  std::string name;
  std::string value;
};

class StepToAFault : public DebugViewTest, public testing::WithParamInterface<FaultAndValue> {};

TEST_P(StepToAFault, OneClickShowsItsLineAndValues) {
  const std::filesystem::path fault = dataPath("cases/faults/" + GetParam().name);
  ui.window().resize(1280, 720);
  ui.open(fault / "broken.toml");
  ui.run();
  click("Step to it");
  const std::vector<int> lines = nlohmann::json::parse(readFile(fault / "verdict.json"))["lines"];
  EXPECT_THAT(lines, testing::AnyOf(testing::IsEmpty(), testing::Contains(line())));
  EXPECT_THAT(status(), HasSubstr(lines.empty() ? "The finding begins here" : "The finding happens here"));
  EXPECT_THAT(variables(), testing::Contains(HasSubstr(GetParam().value)));
  EXPECT_EQ(ui.window().width(), 1280);
}

INSTANTIATE_TEST_SUITE_P(Faults, StepToAFault,
                         testing::Values(FaultAndValue{"accumulator-never-cleared", "sum = 150"},
                                         FaultAndValue{"barrier-inside-bounds-check", "i = 352"},
                                         FaultAndValue{"float4-on-odd-row-length", "row = table + 30"},
                                         FaultAndValue{"grid-rounded-down", "i = 767"},
                                         FaultAndValue{"histogram-without-atomics", "i = 256"},
                                         FaultAndValue{"labels-counted-from-one", "label = 10"},
                                         FaultAndValue{"local-array-smaller-than-k", "j = 8"},
                                         FaultAndValue{"missing-barrier-after-tile-load", "ty = 2"},
                                         FaultAndValue{"missing-guard-on-rounded-up-grid", "i = 1000"},
                                         FaultAndValue{"shared-counters-never-cleared", "t = 0"},
                                         FaultAndValue{"shared-size-in-elements", "t = 64"},
                                         FaultAndValue{"shuffle-mask-omits-calling-lanes", "mask = 65535"},
                                         FaultAndValue{"warp-reduction-without-syncwarp", "stride = 16"}),
                         [](const auto& test) { return testName(test.param.name); });

}  // namespace launchlab::test
