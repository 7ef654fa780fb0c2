#pragma once

#include <QTreeWidget>

#include "core/cuda/compile/nvcc.h"
#include "tests/ui/editor_fixture.h"

namespace launchlab::test {

class WholeProgram : public Editing {
 protected:
  static constexpr const char* tooWide =
      "#include <cstdio>\n"
      "__global__ void fill(int* y, int n) {\n"
      "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
      "  if (i < n) y[i] = i;\n"
      "}\n"
      "int main() {\n"
      "  const int n = 3000;\n"
      "  int *y, last = 0;\n"
      "  cudaMalloc(&y, n * sizeof(int));\n"
      "  fill<<<(n + 2047) / 2048, 2048>>>(y, n);\n"
      "  cudaMemcpy(&last, y + n - 1, sizeof last, cudaMemcpyDeviceToHost);\n"
      "  cudaFree(y);\n"
      "  puts(last == n - 1 ? \"PASS\" : \"FAIL\");\n"
      "  return last != n - 1;\n"
      "}\n";

  void SetUp() override {
    if (cuda::nvccCandidates().empty()) GTEST_SKIP() << "There is no nvcc.";
    if (const auto problem = program::confinementProblem()) GTEST_SKIP() << *problem;
  }

  void drop(const std::string& source) {
    launch(false);
    ui->open(folder.write("my work/prog.cu", source));
  }

  /// The program whose build is shared, which is never edited.
  void openShared(const QString& arguments = {}) {
    launch(false);
    ui->open(dataPath("programs/window.cu"));
    ui->clickTab("Program");
    ui->type("Program arguments", arguments);
  }

  [[nodiscard]] engine::Status status() const { return ui->bench().verdict.shown().status; }
  [[nodiscard]] std::string source() const {
    return ui->bench().documents.current()->editedFile(ui->bench().programs.setup()->files.front()).text;
  }

  [[nodiscard]] QTreeWidgetItem* step(const QString& start) const {
    return ui->find<QTreeWidget>("Steps of the program")->findItems(start, Qt::MatchStartsWith, 1).value(0);
  }

  void clickStep(const QString& start, int column = 1) const {
    ui->clickTab("Program");
    auto* list = ui->find<QTreeWidget>("Steps of the program");
    ASSERT_NE(step(start), nullptr) << start.toStdString();
    list->scrollToItem(step(start));
    const QPoint place(list->columnViewportPosition(column) + 8, list->visualItemRect(step(start)).center().y());
    ui->click("Steps of the program", list->viewport()->mapTo(list, place));
    ui->settle();
  }

  void click(const QString& name) const {
    ui->click(name);
    ui->settle();
  }

  void undo() const {
    ui->press(Qt::Key_Z, Qt::ControlModifier);
    ui->settle();
  }
};

}  // namespace launchlab::test
