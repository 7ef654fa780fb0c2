// How quickly launchlab answers. Each figure is wall-clock time, from the input to the end of painting.
#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <sys/resource.h>

#include <QApplication>
#include <QTableView>
#include <QTest>
#include <random>

#include "core/base/files.h"
#include "core/base/stopwatch.h"
#include "core/cuda/device/catalogue.h"
#include "core/engine/sweep/sweep_file.h"
#include "core/experiment/data/statistics.h"
#include "tests/support/command.h"
#include "tests/support/environment.h"
#include "tests/support/real_gpus.h"
#include "tests/support/window_driver.h"
#include "ui/plots/plot.h"
#include "ui/views/view.h"

namespace launchlab::test {
using namespace cuda;
using namespace experiment;
using namespace engine;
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

void notePeakMemory(benchmark::State& state) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  state.counters["peak_MB"] = static_cast<double>(usage.ru_maxrss) / 1e3;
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

/// Works out the view's picture again and paints it.
void redrawPicture(benchmark::State& state, const char* tab, const char* block, const char* grid) {
  WindowDriver ui;
  ui.clickSample("Itemsets", "Fixed");
  ui.type("Block x", block);
  ui.type("Grid x", grid);
  ui.clickTab(tab);
  QWidget* picture = ui.widget("Picture of*");
  auto* view = static_cast<View*>(picture->parentWidget()->parentWidget());
  view->redrawSoon();
  timeEach(
      state,
      [&] {
        view->catchUp();
        picture->grab();
      },
      [&] { view->redrawSoon(); });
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
      state,
      [&] {
        // The simulator's checks go on after the plot is drawn.
        ui.click("Run");
        WindowDriver::waitUntil([&] { return !ui.bench().runner.isRunning(); });
        for (QWidget* widget : ui.window().findChildren<QWidget*>())
          if (auto* view = dynamic_cast<View*>(widget); view != nullptr && view->isVisible()) view->catchUp();
        QCoreApplication::processEvents();
      },
      [&] {
        ui.settle();
        ui.widget("Block slider")->setFocus();
        ui.press(Qt::Key_Right);
        ui.settle();
      });
}

/// A saved sweep with these numbers of values on its axes, whose made-up times are scattered evenly: the slowest to
/// draw.
std::string writeLargeSweep(const TemporaryFolder& folder, const std::vector<int64_t>& sizes) {
  SweepResult sweep{.title = "Large", .experiment = "viterbi/fixed", .origin = {"A GPU"}, .pointsInSpace = 1};
  const std::array names{"block.x", "grid.x", "shared"};
  for (const int64_t size : sizes) {
    sweep.axes.push_back({names.at(sweep.axes.size())});
    for (int64_t value = 1; value <= size; ++value) sweep.axes.back().values.emplace_back(value);
    sweep.pointsInSpace *= size;
  }
  std::mt19937 random(1);
  std::uniform_real_distribution<double> share;
  for (int64_t number = 0; std::cmp_less(number, sweep.pointsInSpace); ++number) {
    const double time = number == 0 ? 9 : 10 * std::pow(50, share(random));
    SweepPoint point{.microseconds = time,
                     .lowerQuartile = time,
                     .upperQuartile = time,
                     .samples = 15,
                     .verified = Verified::Full,
                     .kernel = "viterbi",
                     .grid = {64, 1, 1},
                     .block = {128, 1, 1},
                     .registers = 32,
                     .occupancy = std::ceil(share(random) * 64) / 64};
    if (number % 20 == 7)
      point = {.status = Status::Rejected, .kind = "block-threads", .reason = "The block is too large."};
    for (int64_t rest = number; const int64_t size : sizes)
      point.values.emplace_back((std::exchange(rest, rest / size) % size) + 1);
    sweep.points.push_back(std::move(point));
  }
  sweep.best = 0;
  sweep.state = SweepState::Finished;
  writeFileAtomically(folder.path() / "large.json", sweepFileContents(sweep, folder.path() / "large.json"));
  return folder.path() / "large.json";
}

/// The whole process, as for a sample.
void openLargeSweep(benchmark::State& state) {
  const TemporaryFolder folder;
  const std::string file = writeLargeSweep(folder, {100, 100, 10});
  timeEach(state, [&] {
    if (runLaunchlab({"open", file, "--screenshot", folder.path() / "a.png"}).exitCode != 0)
      state.SkipWithError("It did not open.");
  });
}

void dragAcross(benchmark::State& state, WindowDriver& ui, const QString& plot) {
  QWidget* canvas = ui.widget(plot)->childAt(ui.widget(plot)->rect().center());
  PaintWatch picture(canvas);
  QWindow* window = ui.window().windowHandle();
  const QPoint start = canvas->mapTo(&ui.window(), canvas->rect().center());
  QTest::mousePress(window, Qt::LeftButton, {}, start, 0);
  int step = 0;
  timeEach(state, [&] {
    picture.awaitPaintAfter([&] { QTest::mouseMove(window, start + QPoint(5 + (step++ % 20), 0), 0); });
  });
  QTest::mouseRelease(window, Qt::LeftButton, {}, start + QPoint(30, 0), 0);
}

/// One frame of a drag across a plot, or of paging through the table.
void panLargeSweep(benchmark::State& state, const QString& presentation, const std::vector<int64_t>& sizes) {
  const TemporaryFolder folder;
  WindowDriver ui;
  ui.open(writeLargeSweep(folder, sizes));
  ui.choose("Show the sweep as", presentation);
  if (presentation == "Table") {
    auto* table = ui.find<QTableView>("Sweep table");
    table->setFocus();
    PaintWatch rows(table->viewport());
    return timeEach(state, [&] { rows.awaitPaintAfter([&] { ui.press(Qt::Key_PageDown); }); });
  }
  dragAcross(state, ui, "Sweep plot");
}

void hoverOverLargeSweep(benchmark::State& state) {
  const TemporaryFolder folder;
  WindowDriver ui;
  ui.open(writeLargeSweep(folder, {100, 100, 10}));
  ui.choose("Show the sweep as", "Curve");
  const auto* plot = ui.find<Plot>("Sweep plot");
  timeEach(state, [&] { benchmark::DoNotOptimize(plot->describe(plot->rect().center())); });
}

/// Turns the wheel in for half the frames and out for the rest, from every element down to a few and back.
void zoomInAndOut(benchmark::State& state, WindowDriver& ui, const QString& plot) {
  QWidget* canvas = ui.widget(plot)->childAt(ui.widget(plot)->rect().center());
  PaintWatch picture(canvas);
  const QPoint middle = canvas->rect().center();
  int step = 0;
  timeEach(state, [&] {
    QWheelEvent turn(middle, canvas->mapToGlobal(middle), {}, {0, step++ % 90 < 45 ? 120 : -120}, {}, {},
                     Qt::NoScrollPhase, false);
    picture.awaitPaintAfter([&] { QCoreApplication::sendEvent(canvas, &turn); });
  });
}

/// 16,777,216 elements, some wrong and some never written. `order` scatters the threads over them unless it is 1.
void exploreLargeArray(benchmark::State& state, const QString& view, bool zooms, int order) {
  const TemporaryFolder folder;
  folder.write("k.cu", R"(__global__ void k(int* out, unsigned order, int fault) {
    const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x, i = thread * order % 16777216;
    if (!fault || thread % 100003 != 0) out[i] = i + (fault && thread % 70001 == 0);
  })");
  WindowDriver ui;
  ui.bench().machine.chooseDevice(defaultCard());
  ui.open(folder.write("e.toml", fmt::format(R"(format = 1
    source = "k.cu"
    params = {{ fault = 1 }}
    baseline = {{ fault = 0 }}
    buffers.out = {{ type = "int32", shape = [4096, 4096], init = "none", expect = "baseline" }}
    launch = [{{ kernel = "k", block = 256, grid = 65536, args = ["out", {}, "fault"] }}])",
                                             order)));
  ui.run();
  ui.clickTab(view);
  const QString plot = view == "Memory" ? "Map of accesses" : "Map of elements";
  ui.find<Plot>(plot)->resetZoom();
  (zooms ? zoomInAndOut : dragAcross)(state, ui, plot);
  notePeakMemory(state);
}

/// From the click on its tab. The kernel's debug build is in no cache.
void openDebugger(benchmark::State& state, const char* sample) {
  const TemporaryFolder folder;
  const ScopedVariable cache("XDG_CACHE_HOME", folder.path());
  WindowDriver ui;
  ui.clickSample(sample, "Fixed");
  timeEach(state, [&] {
    ui.clickTab("Debug", false);
    WindowDriver::waitUntil([&] { return ui.shows("Variables"); });
  });
}

void stepInDebugger(benchmark::State& state, Qt::Key key) {
  WindowDriver ui;
  ui.clickSample("Matrix multiply", "Fixed");
  ui.clickTab("Debug");
  for (int64_t step = 0; step < state.range(0); ++step) ui.press(Qt::Key_F8);
  PaintWatch variables(ui.find<QTableView>("Variables")->viewport());
  timeEach(state, [&] { variables.awaitPaintAfter([&] { ui.press(key); }); });
}

/// Eight warps run about ten million instructions in all. The mouse jumps to and fro.
void scrubLongBlock(benchmark::State& state) {
  const TemporaryFolder folder;
  folder.write("k.cu", R"(__global__ void k(float* out, int rounds) {
    __shared__ float s[256];
    float sum = threadIdx.x;
    for (int i = 0; i < rounds; ++i) {
      s[threadIdx.x] = sum;
      __syncthreads();
      sum = sum * 0.5f + s[(threadIdx.x + i) % 256] * 0.25f + 1;
      __syncthreads();
    }
    out[threadIdx.x] = sum;
  })");
  WindowDriver ui;
  ui.open(folder.write("e.toml", R"(format = 1
    source = "k.cu"
    buffers.out = { type = "float32", shape = 256 }
    launch = [{ kernel = "k", block = 256, grid = 1, args = ["out", 40000] }])"));
  ui.clickTab("Debug");
  QWidget* timeline = ui.widget("Timeline");
  PaintWatch picture(timeline);
  QWindow* window = ui.window().windowHandle();
  const QPoint left = timeline->mapTo(&ui.window(), QPoint(0, timeline->height() / 4));
  QTest::mousePress(window, Qt::LeftButton, {}, left, 0);
  int x = 0;
  timeEach(state, [&] {
    x = (x + 197) % timeline->width();
    picture.awaitPaintAfter([&] { QTest::mouseMove(window, left + QPoint(x, 0), 0); });
  });
  QTest::mouseRelease(window, Qt::LeftButton, {}, left, 0);
  const Recording& recording = ui.bench().debugger.playback()->recording();
  if (recording.goesOn) state.SkipWithError("The block was not recorded whole.");
  state.counters["steps"] = static_cast<double>(recording.steps.size());
  notePeakMemory(state);
}

void asMedian(benchmark::internal::Benchmark* benchmark) {
  benchmark->Iterations(1)->UseManualTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(editToRepaint, viterbi, "Viterbi")->Arg(100)->Apply(asMedian);
BENCHMARK_CAPTURE(editToRepaint, itemsets, "Itemsets")->Arg(100)->Apply(asMedian);
BENCHMARK_CAPTURE(redrawPicture, grid, "Grid", "2000", "50")->Arg(100)->Apply(asMedian);
BENCHMARK_CAPTURE(redrawPicture, hugeGrid, "Grid", "1000000", "2147483648")->Arg(100)->Apply(asMedian);
BENCHMARK_CAPTURE(redrawPicture, host, "Host", "2000", "50")->Arg(100)->Apply(asMedian);
BENCHMARK(startToUsableWindow)->Arg(10)->Apply(asMedian);
BENCHMARK(firstStartToUsableWindow)->Arg(5)->Apply(asMedian);
BENCHMARK(checkByHand)->Arg(50)->Apply(asMedian);
BENCHMARK_CAPTURE(secondRunToPlot, similarity, "Similarity")->Arg(10)->Apply(asMedian);
BENCHMARK_CAPTURE(secondRunToPlot, viterbi, "Viterbi")->Arg(10)->Apply(asMedian);
BENCHMARK_CAPTURE(openDebugger, viterbi, "Viterbi")->Arg(1)->Apply(asMedian);
BENCHMARK_CAPTURE(openDebugger, matmul, "Matrix multiply")->Arg(1)->Apply(asMedian);
BENCHMARK_CAPTURE(openDebugger, reduction, "Reduction")->Arg(1)->Apply(asMedian);
BENCHMARK_CAPTURE(stepInDebugger, forwards, Qt::Key_F8)->Arg(100)->Apply(asMedian);
BENCHMARK_CAPTURE(stepInDebugger, backwards, Qt::Key_F7)->Arg(100)->Apply(asMedian);
BENCHMARK(scrubLongBlock)->Arg(60)->Apply(asMedian);
BENCHMARK(openLargeSweep)->Arg(5)->Apply(asMedian);
BENCHMARK_CAPTURE(panLargeSweep, curve, "Curve", {100, 100, 10})->Arg(60)->Apply(asMedian);
BENCHMARK_CAPTURE(panLargeSweep, curveOfOneAxis, "Curve", {100'000})->Arg(60)->Apply(asMedian);
BENCHMARK_CAPTURE(panLargeSweep, heatMap, "Heat map", {400, 250})->Arg(60)->Apply(asMedian);
BENCHMARK_CAPTURE(panLargeSweep, occupancy, "Occupancy", {100, 100, 10})->Arg(60)->Apply(asMedian);
BENCHMARK_CAPTURE(panLargeSweep, table, "Table", {100, 100, 10})->Arg(60)->Apply(asMedian);
BENCHMARK(hoverOverLargeSweep)->Arg(60)->Apply(asMedian);
BENCHMARK_CAPTURE(exploreLargeArray, panCorrectness, "Correctness", false, 1)->Arg(90)->Apply(asMedian);
BENCHMARK_CAPTURE(exploreLargeArray, zoomCorrectness, "Correctness", true, 1)->Arg(90)->Apply(asMedian);
BENCHMARK_CAPTURE(exploreLargeArray, panMemory, "Memory", false, 1)->Arg(90)->Apply(asMedian);
BENCHMARK_CAPTURE(exploreLargeArray, zoomMemory, "Memory", true, 1)->Arg(90)->Apply(asMedian);
BENCHMARK_CAPTURE(exploreLargeArray, zoomScatteredMemory, "Memory", true, 2654435)->Arg(90)->Apply(asMedian);

}  // namespace
}  // namespace launchlab::test

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  launchlab::test::startApplication();
  const std::unique_ptr<QCoreApplication> application(QCoreApplication::instance());
  benchmark::RunSpecifiedBenchmarks();
}
