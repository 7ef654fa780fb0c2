#pragma once

#include <QTableView>

#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/window_driver.h"
#include "ui/model/sweeper.h"
#include "ui/plots/plot.h"

namespace launchlab::test {
using namespace engine;

/// A window on the fake driver, where a larger block is always faster.
class Sweeping : public testing::Test {
 protected:
  explicit Sweeping(const std::string& mode = "") : driver(mode) {}

  /// Opens the toy that scales 1,000 elements, and returns its path.
  std::string openScale(const std::string& tables, const std::string& grid = "'ceil_div(n, block.x)'") {
    const std::string path = folder.toyExperiment(R"(
[params]
n = 1000
factor = 1.0
[buffers.x]
type = "float32"
shape = ["n"]
init = 2
[buffers.y]
type = "float32"
shape = ["n"]
init = "none"
expect = "baseline"
[[launch]]
kernel = "scale"
args = ["y", "x", "factor", "n"]
block = 256
grid = )" + grid + "\n" + tables);
    ui.open(path);
    return path;
  }

  const SweepResult& shown() {
    if (ui.bench().sweeper.shown() == nullptr) throw std::runtime_error("No sweep: " + ui.text("Hint"));
    return *ui.bench().sweeper.shown()->result;
  }
  Plot& plot() { return *ui.find<Plot>("Sweep plot"); }
  QTableView& table() { return *ui.find<QTableView>("Sweep table"); }
  std::string cell(int row, int column) { return table().model()->index(row, column).data().toString().toStdString(); }

  QPoint placeOf(const QString& series, qsizetype index = 0) {
    const Series& found = seriesNamed(plot().chart(), series);
    return plot().positionOf(found.x.value(index), found.y.value(index));
  }

  void click(const QString& name, QPoint at = {}) {
    ui.click(name, at);
    ui.settle();
  }

  FakeDriver driver;
  WindowDriver ui;
  TemporaryFolder folder;
};

inline const std::string fourBlocks = "[sweep]\n\"block.x\" = [64, 512, 128, 2048]  # mine\n";

}  // namespace launchlab::test
