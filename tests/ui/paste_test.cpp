#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QDropEvent>
#include <QMimeData>
#include <QScrollArea>
#include <QTest>

#include "core/base/files.h"
#include "core/cuda/device/own_cards.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/window_driver.h"

namespace launchlab::test {
using namespace cuda;
using namespace engine;
namespace {

class Pasting : public testing::Test {
 protected:
  void paste(const std::string& text) {
    activate(&ui.window());
    QApplication::clipboard()->setText(QString::fromStdString(text));
    ui.widget("Experiments")->setFocus();
    ui.press(Qt::Key_V, Qt::ControlModifier);
    activate(ui.widget("Fragment")->window());
  }

  static void activate(QWidget* window) {
    window->activateWindow();
    WindowDriver::waitUntil([&] { return window->isActiveWindow(); });
  }

  void pressButton(const QString& name) {
    ui.settle();
    ui.find<QScrollArea>("What was recognised")->ensureWidgetVisible(ui.widget(name));
    ui.click(name);
    ui.settle();
  }

  FakeDriver driver{"no-gpu"};
  TemporaryFolder folder;
  ScopedVariable config{"XDG_CONFIG_HOME", folder.path()};
  WindowDriver ui;
};

}  // namespace

TEST_F(Pasting, ALaunchFillsTheControlsOfAnEmptyKernelInOneStep) {
  ui.clickSample("Matrix multiply", "Fixed");
  paste("scan<<<256, 200, 110082>>>(...)");
  EXPECT_EQ(ui.text("Recognised"), "Recognised: 1 launch.");
  EXPECT_THAT(ui.text("Pasted kernel"), HasSubstr("empty kernel"));
  pressButton("Fill the controls: scan");
  EXPECT_THAT(ui.text("Launch as code"), HasSubstr("<<<256, 200, 110082>>>"));
  EXPECT_THAT(ui.window().windowTitle().toStdString(), HasSubstr("Your launch of scan, on an empty kernel"));
  EXPECT_EQ(nameOf(ui.bench().verdict.shown().findings.at(0).kind), "shared-opt-in");
  activate(&ui.window());
  ui.press(Qt::Key_Z, Qt::ControlModifier);
  EXPECT_FALSE(ui.bench().documents.current()->isModified());
}

TEST_F(Pasting, UnknownNamesAreAskedForAndTheOpenKernelIsUsed) {
  ui.clickSample("Vector add", "Fixed");
  paste("add<<<(n + 127) / 128, block>>>(a, b, c, n);");
  EXPECT_FALSE(ui.shows("Fill the controls*"));
  ui.type("Value of n", "lots");
  EXPECT_THAT(ui.text("Complaint"), HasSubstr("'lots' is not a whole number"));
  ui.type("Value of n", "1000");
  ui.type("Value of block", "16, 8");
  pressButton("Fill the controls: add");
  EXPECT_EQ(ui.bench().selection.launch()->kernel, "add");
  EXPECT_THAT(ui.text("Launch as code"), HasSubstr("<<<8, dim3(16, 8)>>>"));
}

TEST_F(Pasting, AFieldKeepsItsOwnPasteAndDroppedTextIsTaken) {
  ui.clickSample("Vector add", "Fixed");
  QApplication::clipboard()->setText("96");
  ui.type("Block x", "");
  ui.press(Qt::Key_V, Qt::ControlModifier);
  EXPECT_FALSE(ui.shows("Fragment"));
  EXPECT_EQ(ui.bench().selection.launch()->config.block[0], 96U);

  QMimeData text;
  text.setText("hello");
  QDragEnterEvent enter({2, 2}, Qt::CopyAction, &text, Qt::LeftButton, {});
  QDropEvent drop({2, 2}, Qt::CopyAction, &text, Qt::LeftButton, {});
  QApplication::sendEvent(&ui.window(), &enter);
  QApplication::sendEvent(&ui.window(), &drop);
  EXPECT_EQ(ui.text("Recognised"), "Nothing recognised yet.");
  activate(ui.widget("Fragment")->window());
  ui.type("Fragment", "CUDA error 701");
  WindowDriver::waitUntil([&] { return ui.text("Recognised") == "Recognised: 1 error."; });
  EXPECT_THAT(ui.text("Cause 1"), HasSubstr("registers"));
}

TEST_F(Pasting, AQuotedErrorAndAMistakeWithMemoryComeBeforeALaunchThatPasses) {
  paste("I get invalid argument.\nfloat d[64];\ncudaMalloc((void**)&d, 256);\nk<<<1, 64>>>(d);");
  EXPECT_EQ(ui.text("Recognised"), "Recognised: 1 launch, 1 allocation or copy, 1 error.");
  EXPECT_THAT(ui.text("Pasted copy-pointer"), HasSubstr("'d' is a host array"));
  EXPECT_THAT(ui.text("Pasted verdict"), HasSubstr("do not explain the error"));
  EXPECT_LT(ui.widget("Pasted copy-pointer")->y(), ui.widget("Cause 1")->y());
  EXPECT_LT(ui.widget("Cause 1")->y(), ui.widget("Pasted verdict")->y());
}

TEST_F(Pasting, ACausesSampleOpensWithAClick) {
  paste("RuntimeError: CUDA error: misaligned address");
  pressButton("Show a sample: mistakes/misaligned");
  EXPECT_EQ(ui.bench().verdict.shown().cudaError, "cudaErrorMisalignedAddress");
  EXPECT_TRUE(ui.bench().documents.current()->isSample());
  paste("invalid configuration argument");
  pressButton("Show a sample: mistakes/block-dim");
  EXPECT_EQ(ui.bench().verdict.shown().cudaError, "cudaErrorInvalidConfiguration");
  activate(&ui.window());
  ui.press(Qt::Key_V, Qt::ControlModifier | Qt::ShiftModifier);
  EXPECT_EQ(ui.text("Fragment"), "invalid configuration argument");
}

TEST_F(Pasting, ACardIsKeptChosenAndRemoved) {
  ui.clickSample("Vector add", "Fixed");
  paste(readFile(dataPath("pasted/question.txt")) + readFile(dataPath("pasted/rtx3070.txt")));
  EXPECT_EQ(ui.text("Recognised"), "Recognised: 1 launch, 1 error, 1 card.");
  EXPECT_THAT(ui.text("Pasted verdict"), HasSubstr("My GeForce RTX 3070"));
  pressButton("Keep this card*");
  EXPECT_EQ(ui.text("Device"), "My GeForce RTX 3070");
  EXPECT_EQ(loadOwnCards().cards.size(), 1U);
  pressButton("Remove: My GeForce RTX 3070");
  EXPECT_THAT(loadOwnCards().cards, IsEmpty());
  EXPECT_EQ(ui.find<QComboBox>("Device")->findText("My ", Qt::MatchStartsWith), -1);
}

TEST_F(Pasting, StoredCardsAreInTheChooserAndADamagedOneIsNamed) {
  saveOwnCard({"My Quadro", 75, {{"sms", 14}}});
  folder.write("launchlab/cards/broken.json", "{");
  ui.clickSample("Vector add", "Fixed");
  EXPECT_THAT(ui.widget("Status")->toolTip().toStdString(), HasSubstr("broken.json"));
  ui.choose("Device", "My Quadro");
  ui.run();
  EXPECT_EQ(ui.bench().verdict.shown().device->sms, 14U);
  EXPECT_EQ(ui.bench().verdict.shown().verified, Verified::Full);
}

TEST_F(Pasting, AWholeKernelIsSavedAndOpened) {
  paste("This doesn't work:\n__global__ void one(float* a) { a[threadIdx.x] = 1; }\none<<<1, 64>>>(a);");
  ui.settle();
  WindowDriver::answerFileDialog(folder.path() / "one.cu", [&] { ui.click("Save and open*"); });
  ui.settle();
  ASSERT_NE(ui.bench().selection.launch(), nullptr);
  EXPECT_EQ(ui.bench().selection.launch()->kernel, "one");
  EXPECT_EQ(ui.bench().selection.launch()->config.block[0], 64U);
}

}  // namespace launchlab::test
