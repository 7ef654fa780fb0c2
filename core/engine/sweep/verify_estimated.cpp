#include "core/engine/sweep/verify_estimated.h"

namespace launchlab::engine {
namespace {

constexpr double verifyingSeconds = 2;
/// A cautious figure for the simulator with its checks on.
constexpr double warpInstructionsPerSecond = 1e7;
constexpr const char* tooLarge = "it is too large to simulate whole. Give a smaller size in [simulator], or use a GPU.";

/// The sizes to try one point at, either of which may be left out.
struct Attempts {
  std::optional<PreparedPoint> asEstimated;
  std::optional<PreparedPoint> smaller;
  double timeoutSeconds = 0;
};

struct Verification {
  PointOutcome outcome;
  std::string shortfall;
};

/// A launch that only the smaller size breaks, or that the simulator cannot run whole, is not to blame.
bool failed(const PointOutcome& outcome) {
  return outcome.launched && outcome.row.status > Status::Stopped && outcome.row.status < Status::Partial;
}

Verification verify(const Attempts& attempts, PointRunner& runner, Executor& executor, const Control& control) {
  const RunOptions whole{.timed = false, .timeoutSeconds = attempts.timeoutSeconds};
  if (attempts.asEstimated) {
    PointOutcome outcome = runner.run(*attempts.asEstimated, whole, executor, control);
    if (outcome.row.status == Status::Partial)
      outcome.row.reason = "simulating it whole did not finish in time. Allow longer with --timeout.";
    const bool settled = failed(outcome) || outcome.row.verified != Verified::None || outcome.isBaseline;
    if (settled || !attempts.smaller) return {outcome, outcome.row.reason};
  }
  PointOutcome outcome = runner.run(attempts.smaller.value(), whole, executor, control);
  if (outcome.row.status != Status::Ok) return {outcome, "at the simulator's smaller size, " + outcome.row.reason};
  outcome.row.verified = std::min(outcome.row.verified, Verified::Subset);
  return {outcome, "it was checked on a smaller problem only, and may still be wrong at the full one."};
}

void record(Ledger& ledger, size_t index, PointOutcome outcome) {
  SweepPoint row = ledger.result().points[index];
  row.verified = outcome.row.verified;
  if (failed(outcome)) {
    row.status = outcome.row.status;
    row.kind = outcome.row.kind;
    row.reason = outcome.row.reason;
    row.microseconds.reset();
    row.bottleneck.clear();
    row.profiles.clear();
  }
  outcome.row = std::move(row);
  ledger.replace(index, outcome);
}

}  // namespace

EstimatesVerified verifyEstimatedPoints(Ledger& ledger, PointRunner& runner, ExecutorPool& pool,
                                        const SweepOptions& options) {
  const SweepResult& result = ledger.result();
  const experiment::ProblemSize size = result.origin.size();
  const double patience = options.timeoutSeconds > 0 ? options.timeoutSeconds : SweepOptions{}.timeoutSeconds;
  EstimatesVerified verified;
  std::map<size_t, std::string>& shortfalls = verified.shortfalls;
  std::deque<std::pair<size_t, std::shared_future<Verification>>> running;

  const auto start = [&](size_t index) {
    const std::vector<experiment::Scalar>& values = result.points[index].values;
    Attempts attempts{runner.prepare(values, size, pool),
                      runner.prepare(values, experiment::ProblemSize::Simulator, pool), options.timeoutSeconds};
    if (size == experiment::ProblemSize::Simulator || !attempts.smaller->candidate.smaller) attempts.smaller.reset();
    // A resumed point's work is not known, so it is estimated again.
    double work = ledger.warpInstructionsOf(index);
    if (work == 0) {
      const auto again =
          runner.runIn(pool, *attempts.asEstimated, {.timeoutSeconds = patience, .mode = EstimateOnly{}});
      ledger.await(again, "Verifying on the simulator");
      work = again.get().warpInstructions;
    }
    const bool isLarge = work > warpInstructionsPerSecond * patience / 3;
    if (isLarge && attempts.smaller) {
      attempts.asEstimated.reset();
    } else if (isLarge) {
      attempts.timeoutSeconds = 0;
      if (!options.verifyAll) return false;
    }
    running.emplace_back(index,
                         pool.submit<Verification>([&runner, attempts](Executor& executor, const Control& control) {
                           return verify(attempts, runner, executor, control);
                         }));
    return true;
  };

  const std::vector<size_t> order = ledger.ranking();
  const double deadline = options.verifyAll ? HUGE_VAL : ledger.seconds() + verifyingSeconds;
  bool onePassed = false;
  for (auto next = order.begin(); !onePassed || ledger.seconds() < deadline; running.pop_front()) {
    for (; next != order.end() && running.size() < pool.size(); ++next) {
      if (start(*next)) continue;
      shortfalls[*next] = tooLarge;
      next = order.end() - 1;  // the slower ones cannot win
    }
    if (running.empty()) break;
    const auto& [index, answer] = running.front();
    if (!ledger.await(answer, "Verifying on the simulator", onePassed ? deadline : HUGE_VAL)) break;
    const Verification& verification = answer.get();
    record(ledger, index, verification.outcome);
    if (verification.outcome.row.status == Status::Ok && verification.shortfall.empty() &&
        size == experiment::ProblemSize::Full)
      verified.simulatedWhole.insert(index);
    if (!verification.shortfall.empty()) shortfalls[index] = verification.shortfall;
    onePassed = onePassed || !failed(verification.outcome);
  }
  return verified;
}

}  // namespace launchlab::engine
