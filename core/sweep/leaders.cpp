#include "core/sweep/leaders.h"

#include <algorithm>

namespace launchlab {
namespace {

constexpr size_t mostLeaders = 8;
constexpr double leadersWithin = 1.05;
/// Whole runs of one kernel differ by this much, however steady each one's samples are.
constexpr double leastNoise = 0.005;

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

void race(Ledger& ledger, PointRunner& runner, ExecutorPool& pool, Executor& gpu, double timeoutSeconds) {
  const std::vector<SweepPoint>& points = ledger.result().points;
  const std::string activity = "Timing the leaders again";
  std::vector<Leader> leaders;
  for (const size_t index : ledger.ranking()) {
    const bool isClose = *points[index].microseconds <= (ledger.bestTime() * leadersWithin) + 0.5;
    if (leaders.size() == mostLeaders || (leaders.size() >= 2 && !isClose)) break;
    leaders.push_back({index, runner.prepare(points[index].values, ProblemSize::Full, pool)});
  }
  for (const Leader& leader : leaders) ledger.await(leader.point.program, activity);

  const RunOptions options{.timeoutSeconds = timeoutSeconds,
                           .trial = Trial{.samples = ledger.bestTime() < 1e3 ? 3U : 1U}};
  const Stopwatch watch;
  for (int round = 0; !racedEnough(round, watch.seconds()); ++round) {
    for (Leader& leader : leaders) {
      if (leader.latest.row.status != Status::Ok) continue;
      ledger.report(activity);
      leader.latest = runner.run(leader.point, options, gpu, ledger.quietControl());
      leader.times.push_back(leader.latest.row.microseconds.value_or(0));
      leader.samples += leader.latest.row.samples;
      if (leader.latest.row.status != Status::Ok) ledger.replace(leader.index, leader.latest);
    }
  }
  for (Leader& leader : leaders) {
    SweepPoint& row = leader.latest.row;
    if (row.status != Status::Ok) continue;
    const Spread spread = spreadOf(leader.times);
    row.microseconds = spread.median;
    row.lowerQuartile = spread.lowerQuartile;
    row.upperQuartile = spread.upperQuartile;
    row.samples = leader.samples;
    row.retimed = true;
    row.verified = std::max(row.verified, points[leader.index].verified);
    ledger.replace(leader.index, leader.latest);
  }
}

}  // namespace

bool tieWithinNoise(const SweepPoint& a, const SweepPoint& b) {
  const double noise = std::max({a.upperQuartile - a.lowerQuartile, b.upperQuartile - b.lowerQuartile,
                                 leastNoise * std::min(a.microseconds.value(), b.microseconds.value())});
  return std::abs(*a.microseconds - *b.microseconds) <= noise;
}

void retimeLeaders(Ledger& ledger, PointRunner& runner, ExecutorPool& pool, Executor& gpu, double timeoutSeconds) {
  SweepResult& result = ledger.result();
  // Leaders owe some of their lead to luck, so one that was left out may come first once they are timed again.
  for (int heat = 0; heat < 4 && result.best && !result.points[*result.best].retimed; ++heat)
    race(ledger, runner, pool, gpu, timeoutSeconds);
  for (size_t index = 0; result.best && index < result.points.size(); ++index) {
    SweepPoint& point = result.points[index];
    point.tiesWithBest = index != *result.best && point.retimed && tieWithinNoise(point, result.points[*result.best]);
  }
}

}  // namespace launchlab
