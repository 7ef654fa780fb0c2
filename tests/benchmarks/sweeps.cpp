// How quickly a large sweep is saved and loaded, and how long the search takes to choose a point.
#include <benchmark/benchmark.h>

#include "core/base/files.h"
#include "core/engine/sweep/sweep_file.h"
#include "tests/core/engine/sweep/search_spaces.h"
#include "tests/core/report/sweep/example_sweep.h"
#include "tests/support/environment.h"

namespace launchlab::test {
using namespace engine;
namespace {

/// 100,000 points over five axes, with every member of a measurement at full precision.
SweepResult largeSweep() {
  SweepResult sweep = exampleSweep();
  SweepPoint point = sweep.points[0];
  sweep.axes.clear();
  for (const char* name : {"block_x", "block_y", "tile_x", "tile_y", "depth"})
    sweep.axes.push_back({name, countingAxis(10).values});
  sweep.pointsInSpace = combinationsOf(sweep.axes);
  sweep.points.clear();
  SplitMix64 random;
  for (uint64_t number = 0; number < sweep.pointsInSpace; ++number) {
    point.values.clear();
    for (const double value : valuesAt(sweep.axes, number)) point.values.emplace_back(static_cast<int64_t>(value));
    point.microseconds = 100 + (1000 * random.uniform());
    point.lowerQuartile = *point.microseconds * 0.99;
    point.upperQuartile = *point.microseconds * 1.01;
    sweep.points.push_back(point);
  }
  return sweep;
}

void saveLargeSweep(benchmark::State& state) {
  const TemporaryFolder folder;
  const SweepResult sweep = largeSweep();
  while (state.KeepRunning())
    writeFileAtomically(folder.path() / "a.json", sweepFileContents(sweep, folder.path() / "a.json"));
  state.counters["bytes"] = static_cast<double>(std::filesystem::file_size(folder.path() / "a.json"));
}

void loadLargeSweep(benchmark::State& state) {
  const TemporaryFolder folder;
  writeFileAtomically(folder.path() / "a.json", sweepFileContents(largeSweep(), folder.path() / "a.json"));
  while (state.KeepRunning()) benchmark::DoNotOptimize(loadSweep(folder.path() / "a.json"));
}

/// After 5,000 records, with the argument's number of proposals under way.
void proposeAPoint(benchmark::State& state) {
  const KnownSpace space = bowlSpace();
  const auto search = makeGuidedSearch(space.axes, [](uint64_t) { return true; }, 1);
  for (uint64_t point = 0; point < 5000 * 7; point += 7) search->record(point, space.times[point]);
  std::deque<uint64_t> underWay;
  while (state.KeepRunning()) {
    underWay.push_back(search->propose().value());
    if (std::ssize(underWay) < state.range(0)) continue;
    search->record(underWay.front(), space.times[underWay.front()]);
    underWay.pop_front();
  }
}

BENCHMARK(saveLargeSweep)->Iterations(5)->Unit(benchmark::kMillisecond);
BENCHMARK(loadLargeSweep)->Iterations(5)->Unit(benchmark::kMillisecond);
BENCHMARK(proposeAPoint)->Arg(1)->Arg(16)->Iterations(2000)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace launchlab::test
