#include "core/engine/sweep/leaders.h"

#include <algorithm>

#include "core/engine/sweep/summary.h"

namespace launchlab::engine {
namespace {

struct Field {
  size_t most;
  double within;
};
constexpr Field fieldOfOneGpu{8, 1.05};
/// Cards of one model differ by a few percent.
constexpr Field fieldOfSeveralGpus{16, 1.10};

struct Leader {
  size_t index;
  PreparedPoint point;
  PointOutcome latest;
  std::vector<double> times;
  uint64_t samples = 0;
};

bool racedEnough(int rounds, double seconds) {
  return rounds >= 15 || (rounds >= 5 && seconds >= 0.05) || (rounds >= 3 && seconds >= 1);
}

/// False when a GPU was lost, since its times cannot be compared with the next one's.
bool race(Ledger& ledger, PointRunner& runner, ExecutorPool& pool, GpuCrew& crew, const Field& field,
          double timeoutSeconds) {
  const std::vector<SweepPoint>& points = ledger.result().points;
  const std::string activity = "Timing the leaders again";
  std::vector<Leader> leaders;
  for (const size_t index : ledger.ranking()) {
    const bool isClose = *points[index].microseconds <= (ledger.bestTime() * field.within) + 0.5;
    if (leaders.size() == field.most || (leaders.size() >= 2 && !isClose)) break;
    leaders.push_back({index, runner.prepare(points[index].values, experiment::ProblemSize::Full, pool)});
  }
  for (const Leader& leader : leaders) ledger.await(leader.point.program, activity);

  const RunOptions options{.timeoutSeconds = timeoutSeconds,
                           .mode = Trial{.samples = ledger.bestTime() < 1e3 ? 3U : 1U}};
  const size_t gpus = crew.remaining();
  const Stopwatch watch;
  for (int round = 0; !racedEnough(round, watch.seconds()); ++round) {
    for (Leader& leader : leaders) {
      if (leader.latest.row.status != Status::Ok) continue;
      ledger.report(activity);
      leader.latest = crew.time(leader.point, options);
      if (crew.remaining() != gpus) return false;
      leader.times.push_back(leader.latest.row.microseconds.value_or(0));
      leader.samples += leader.latest.row.samples;
      if (leader.latest.row.status != Status::Ok) ledger.replace(leader.index, leader.latest);
    }
  }
  for (Leader& leader : leaders) {
    SweepPoint& row = leader.latest.row;
    if (row.status != Status::Ok) continue;
    const experiment::Spread spread = experiment::spreadOf(leader.times);
    row.microseconds = spread.median;
    row.lowerQuartile = spread.lowerQuartile;
    row.upperQuartile = spread.upperQuartile;
    row.samples = leader.samples;
    row.retimed = true;
    row.verified = std::max(row.verified, points[leader.index].verified);
    ledger.replace(leader.index, leader.latest);
  }
  return true;
}

bool tieWithinNoise(const SweepPoint& a, const SweepPoint& b) {
  const double noise = noiseBetween(a.microseconds.value(), a.upperQuartile - a.lowerQuartile, b.microseconds.value(),
                                    b.upperQuartile - b.lowerQuartile);
  return std::abs(*a.microseconds - *b.microseconds) <= noise;
}

}  // namespace

void retimeLeaders(Ledger& ledger, PointRunner& runner, ExecutorPool& pool, GpuCrew& crew, double timeoutSeconds) {
  SweepResult& result = ledger.result();
  const bool wasShared = !gpusOf(result).empty();
  // The best time probably came from the fastest card. On a slower one, points that are left out would overtake.
  if (result.best) crew.prefer(result.points[*result.best].gpu);
  // Leaders owe some of their lead to luck, so one that was left out may come first once they are timed again.
  for (int heats = 0; heats < 4 && result.best && !result.points[*result.best].retimed;) {
    const bool finished =
        race(ledger, runner, pool, crew, wasShared ? fieldOfSeveralGpus : fieldOfOneGpu, timeoutSeconds);
    heats = finished ? heats + 1 : 0;
    for (SweepPoint& point : result.points) point.retimed = point.retimed && finished;
  }
  if (wasShared) {
    const std::vector<size_t> order = ledger.ranking();
    const auto first = std::ranges::find_if(order, [&](size_t index) { return result.points[index].retimed; });
    if (first != order.end()) result.best = *first;
  }
  for (size_t index = 0; result.best && index < result.points.size(); ++index) {
    SweepPoint& point = result.points[index];
    point.tiesWithBest = index != *result.best && point.retimed && tieWithinNoise(point, result.points[*result.best]);
  }
}

}  // namespace launchlab::engine
