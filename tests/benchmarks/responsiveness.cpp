// How quickly launchlab answers. Each figure is wall-clock time, from the input to the end of painting.
#include <benchmark/benchmark.h>

#include <QApplication>
#include <QTest>

#include "core/base/stopwatch.h"
#include "core/data/statistics.h"
#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/window_driver.h"

namespace launchlab::test {
namespace {

/// Reports the median as the time, and the worst beside it.
void timeEach(
    benchmark::State& state, const std::function<void()>& action, const std::function<void()>& between = [] {}) {
  std::vector<double> seconds;
  for (int64_t i = 0; i < state.range(0); ++i) {
    const Stopwatch watch;
    action();
    seconds.push_back(watch.seconds());
    between();
  }
  const Spread spread = spreadOf(seconds);
  while (state.KeepRunning()) state.SetIterationTime(spread.median);
  state.counters["worst_ms"] = spread.most * 1e3;
}

class PaintWatch : public QObject {
 public:
  explicit PaintWatch(QWidget* widget) { widget->installEventFilter(this); }

  void awaitPaintAfter(const std::function<void()>& action) {
    m_painted = false;
    action();
    WindowDriver::waitUntil([this] { return m_painted; });
  }

 private:
  bool eventFilter(QObject* /*widget*/, QEvent* event) override {
    m_painted = m_painted || event->type() == QEvent::Paint;
    return false;
  }

  bool m_painted = false;
};

/// Crosses the limit and comes back, so that every other edit also searches for fixes.
void editToRepaint(benchmark::State& state, const char* sample) {
  WindowDriver ui;
  ui.clickSample(sample, "Fixed");
  ui.type("Block y", "1");
  ui.type("Block x", "1024");
  ui.settle();
  PaintWatch indicator(ui.widget("Block indicator"));
  bool up = false;
  timeEach(
      state,
      [&] {
        up = !up;
        indicator.awaitPaintAfter([&] { ui.press(up ? Qt::Key_Up : Qt::Key_Down); });
      },
      [&] { ui.settle(); });
}

/// The whole process: it starts, judges a sample, draws it, writes a PNG and exits.
void startToUsableWindow(benchmark::State& state) {
  const TemporaryFolder folder;
  timeEach(state, [&] { runLaunchlab({"open", "viterbi/fixed", "--screenshot", folder.path() / "a.png"}); });
}

/// With no record of the GPUs and no compiled kernels.
void firstStartToUsableWindow(benchmark::State& state) {
  timeEach(state, [&] {
    const TemporaryFolder folder;
    const ScopedVariable cache("XDG_CACHE_HOME", folder.path());
    runLaunchlab({"open", "viterbi/fixed", "--screenshot", folder.path() / "a.png"});
  });
}

void checkByHand(benchmark::State& state) {
  runLaunchlab({"devices"});
  timeEach(state, [] { runLaunchlab({"check", "--grid", "256", "--block", "64,32", "--shared", "110082"}); });
}

void secondRunToPlot(benchmark::State& state, const char* sample) {
  if (realGpus().gpus.empty()) return state.SkipWithError("Needs a GPU.");
  WindowDriver ui;
  ui.clickSample(sample, "Fixed");
  ui.run();
  timeEach(
      state, [&] { ui.run(); },
      [&] {
        ui.widget("Block slider")->setFocus();
        ui.press(Qt::Key_Right);
        ui.settle();
      });
}

void asMedian(benchmark::internal::Benchmark* benchmark) {
  benchmark->Iterations(1)->UseManualTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(editToRepaint, viterbi, "Viterbi")->Arg(100)->Apply(asMedian);
BENCHMARK_CAPTURE(editToRepaint, itemsets, "Itemsets")->Arg(100)->Apply(asMedian);
BENCHMARK(startToUsableWindow)->Arg(10)->Apply(asMedian);
BENCHMARK(firstStartToUsableWindow)->Arg(5)->Apply(asMedian);
BENCHMARK(checkByHand)->Arg(50)->Apply(asMedian);
BENCHMARK_CAPTURE(secondRunToPlot, similarity, "Similarity")->Arg(10)->Apply(asMedian);
BENCHMARK_CAPTURE(secondRunToPlot, viterbi, "Viterbi")->Arg(10)->Apply(asMedian);

}  // namespace
}  // namespace launchlab::test

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  launchlab::test::startApplication();
  const std::unique_ptr<QCoreApplication> application(QCoreApplication::instance());
  benchmark::RunSpecifiedBenchmarks();
}
