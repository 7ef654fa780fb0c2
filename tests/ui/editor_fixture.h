#pragma once

#include <QAbstractButton>
#include <QApplication>
#include <QMessageBox>
#include <QSettings>
#include <QTest>

#include "core/base/files.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/window_driver.h"
#include "ui/widgets/code_pane.h"

namespace launchlab::test {

class Editing : public testing::Test {
 protected:
  static constexpr const char* kernel =
      "#include \"factor.h\"\n"
      "__global__ void scale(const float* x, float* y, int n) {\n"
      "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
      "  if (i < n)\n"
      "    y[i] = x[i] * FACTOR;\n"
      "}\n";
  static constexpr const char* experiment =
      "format = 1\nsource = 'k.cu'\n"
      "[buffers.x]\ntype = 'float32'\nshape = [100]\ninit = 'iota'\n"
      "[buffers.y]\ntype = 'float32'\nshape = [100]\ninit = 'none'\nexpect = 'baseline'\n"
      "[[launch]]\nkernel = 'scale'\nblock = 64\ngrid = 2\nargs = ['x', 'y', 100]\n"
      "[sweep]\n'block.x' = [64, 128]\n";

  static std::string replaced(std::string text, const std::string& from, const std::string& to) {
    return text.replace(text.find(from), from.size(), to);
  }

  void start(const std::string& source = kernel, bool remembers = false) {
    folder.write("factor.h", "#define FACTOR 2\n");
    folder.write("k.cu", source);
    folder.write("e.toml", experiment);
    launch(remembers);
    ui->open(folder.path() / "e.toml");
    ui->clickTab("Source");
  }

  void launch(bool remembers) {
    if (remembers)
      QSettings("launchlab", "window").setValue("experiment", QString::fromStdString(folder.write("none.toml", "")));
    ui = std::make_unique<WindowDriver>(remembers);
  }

  [[nodiscard]] CodePane& pane() const { return *ui->window().findChild<CodePane*>(); }
  [[nodiscard]] std::string onDisk(const std::string& name) const { return readFile(folder.path() / name); }
  static void keys(const QString& text) { QTest::keyClicks(QApplication::focusWidget(), text); }

  /// Finds the words, and types over them.
  void retype(const QString& words, const QString& with) const {
    ui->press(Qt::Key_F, Qt::ControlModifier);
    keys(words);
    ui->press(Qt::Key_Escape);
    keys(with);
    ui->settle();
  }

  /// Does `action`, and presses a button in the question that it asks. Returns the question.
  static std::string answer(QMessageBox::StandardButton button, const std::function<void()>& action) {
    std::string question;
    QTimer reader;
    QObject::connect(&reader, &QTimer::timeout, [&] {
      auto* box = qobject_cast<QMessageBox*>(QApplication::activeModalWidget());
      if (box == nullptr) return;
      question = box->text().toStdString();
      QTest::mouseClick(box->button(button), Qt::LeftButton);
    });
    reader.start(1);
    action();
    return question;
  }

  TemporaryFolder folder;
  ScopedVariable state{"XDG_STATE_HOME", folder.path() / "state"};
  std::unique_ptr<WindowDriver> ui;
};

}  // namespace launchlab::test
