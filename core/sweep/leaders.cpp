#include "core/sweep/leaders.h"

#include <algorithm>

#include "core/run/dispatch.h"

namespace launchlab {
namespace {

constexpr size_t mostLeaders = 8;
constexpr double leadersWithin = 1.05;
/// Whole runs of one kernel differ by this much, however steady each one's samples are.
constexpr double leastNoise = 0.005;

constexpr double verifyingSeconds = 2;
/// A cautious figure for the simulator with its checks on.
constexpr double warpInstructionsPerSecond = 1e7;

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

void verifyEstimatedPoints(Ledger& ledger, PointRunner& runner, ExecutorPool& pool, const SweepOptions& options) {
  const SweepResult& result = ledger.result();
  const ProblemSize estimated = result.origin.simulatorSize ? ProblemSize::Simulator : ProblemSize::Full;
  const double patience = options.timeoutSeconds > 0 ? options.timeoutSeconds : SweepOptions{}.timeoutSeconds;
  const std::vector<size_t> order = ledger.ranking();
  std::deque<std::pair<size_t, std::shared_future<PointOutcome>>> running;

  const auto start = [&](size_t index) {
    const std::vector<Scalar>& values = result.points[index].values;
    const PreparedPoint point = runner.prepare(values, ProblemSize::Simulator, pool);
    const bool isLarge = ledger.warpInstructionsOf(index) > warpInstructionsPerSecond * patience / 3 &&
                         sameWork(point.subject, runner.prepare(values, estimated, pool).subject);
    if (isLarge && !options.verifyAll) return false;
    const RunOptions whole{.timed = false, .timeoutSeconds = isLarge ? 0 : options.timeoutSeconds};
    running.emplace_back(index,
                         pool.submit<PointOutcome>([&runner, point, whole](Executor& executor, const Control& control) {
                           return runner.run(point, whole, executor, control);
                         }));
    return true;
  };

  const double deadline = options.verifyAll ? HUGE_VAL : ledger.seconds() + verifyingSeconds;
  bool onePassed = false;
  for (auto next = order.begin(); next != order.end() || !running.empty(); running.pop_front()) {
    while (next != order.end() && running.size() < pool.size()) next = start(*next) ? next + 1 : order.end();
    if (running.empty()) return;
    const auto& [index, answer] = running.front();
    if (!ledger.await(answer, "Verifying on the simulator", onePassed ? deadline : HUGE_VAL)) return;
    PointOutcome outcome = answer.get();
    // A launch that only the smaller size breaks, or that the simulator cannot run whole, is not to blame.
    const bool failed = outcome.launched && outcome.row.status > Status::Stopped && outcome.row.status != Status::Ok;
    SweepPoint row = result.points[index];
    row.verified = outcome.row.verified;
    if (failed) {
      row.status = outcome.row.status;
      row.kind = outcome.row.kind;
      row.reason = outcome.row.reason;
      row.microseconds.reset();
      row.bottleneck.clear();
    }
    outcome.row = std::move(row);
    ledger.replace(index, outcome);
    onePassed = onePassed || !failed;
    if (onePassed && ledger.seconds() > deadline) return;
  }
}

}  // namespace launchlab
