#include "core/sweep/sweep.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/launch/launch_code.h"
#include "core/sweep/leaders.h"
#include "core/sweep/provenance.h"
#include "core/sweep/search.h"
#include "core/sweep/verify_estimated.h"

namespace launchlab {
namespace {

/// Far enough to find more compilations where many points in a row share one.
constexpr size_t furthestAhead = 4096;
constexpr size_t mostPreparedAtOnce = 64;
/// A search chooses worse the more answers it is waiting for.
constexpr size_t aheadOfASearch = 4;
constexpr size_t mostProbes = 256;

Setup withCommonEdits(Setup setup, const SweepSpace& space) {
  setup.edits.insert(setup.edits.end(), space.commonEdits().begin(), space.commonEdits().end());
  setup.size = ProblemSize::Full;
  return setup;
}

size_t poolSizeFor(const Device& device) {
  // Each simulator holds its own copy of the buffers.
  return std::min<size_t>(coreCount(), device.detected() ? 64 : 8);
}

class Sweep {
 public:
  Sweep(const SweepRequest& request, Executor& executor, const ExecutorFactory& makeExecutor, const Control& control,
        const SweepObserver& observer)
      : m_options(request.options),
        m_space(request.setup, m_options.launch),
        m_setup(withCommonEdits(request.setup, m_space)),
        m_runner(request, m_setup, m_space.axes()),
        m_ledger(startingResult(request, m_setup, m_space, m_runner.sources()), control, observer),
        m_gpu(m_setup.device.detected() ? &executor : nullptr),
        m_pool(poolSizeFor(m_setup.device), makeExecutor) {
    const std::string& problem = request.environment.compilerProblem;
    if (!problem.empty() && (m_gpu != nullptr || !lowerCase(m_runner.sources().path).ends_with(".ptx")))
      throw UnsupportedError(problem);
  }

  SweepResult run() {
    SweepState state = SweepState::Stopped;
    try {
      chooseSize();
      const bool triedAll = tryPoints();
      if (m_gpu != nullptr)
        retimeLeaders(m_ledger, m_runner, m_pool, *m_gpu, m_options.timeoutSeconds);
      else
        m_shortfalls = verifyEstimatedPoints(m_ledger, m_runner, m_pool, m_options);
      state = triedAll ? SweepState::Finished : SweepState::OutOfBudget;
    } catch (const Interrupted&) {
      state = SweepState::Stopped;
    }
    return conclude(m_ledger.finish(state));
  }

 private:
  struct Pending {
    uint64_t number;
    PreparedPoint point;
    /// Valid when the pool estimates it.
    std::shared_future<PointOutcome> estimate;
  };

  [[nodiscard]] bool hasBudget() const { return m_options.budgetPoints != 0 || m_options.budgetSeconds > 0; }

  PointFilter filter() {
    return [this, stop = m_ledger.quietControl().stop](uint64_t number) {
      if (stop.stop_requested()) throw Interrupted(false, {});  // `where` may drop millions of points in a row
      return m_space.allows(number);
    };
  }

  std::shared_future<PointOutcome> estimate(const PreparedPoint& point, bool quickly) {
    const RunOptions options{
        .timeoutSeconds = m_options.timeoutSeconds, .estimateOnly = true, .estimateQuickly = quickly};
    return m_pool.submit<PointOutcome>([this, point, options](Executor& executor, const Control& control) {
      return m_runner.run(point, options, executor, control);
    });
  }

  /// Times are comparable only at one size, so the first point that can launch decides it for all.
  bool isFullSizeQuickToEstimate() {
    const std::unique_ptr<Search> order =
        hasBudget() ? makeGuidedSearch(m_space.axes(), filter(), 0) : makeFullSearch(m_space.combinations(), filter());
    for (size_t probe = 0; probe < mostProbes; ++probe) {
      const std::optional<uint64_t> number = order->propose();
      if (!number) break;
      const auto answer = estimate(m_runner.prepare(m_space.valuesOf(*number), ProblemSize::Full, m_pool), true);
      m_ledger.await(answer, "Trying the full size");
      const PointOutcome& outcome = answer.get();
      if (outcome.launched && (outcome.row.status == Status::Ok || outcome.row.status == Status::Unsupported))
        return outcome.row.microseconds.has_value();
    }
    return true;  // so the rows say why nothing works at the size that matters
  }

  void chooseSize() {
    SweepResult& result = m_ledger.result();
    const Experiment experiment = m_setup.experiment();
    if (m_gpu == nullptr && result.points.empty() && !experiment.simulatorParams.empty())
      result.origin.simulatorSize = !isFullSizeQuickToEstimate();
    if (result.origin.simulatorSize) m_setup.size = ProblemSize::Simulator;
    result.parameters = m_setup.plan(experiment).parameters;
    for (const SweepAxis& axis : m_space.axes()) result.parameters.erase(axis.name);
  }

  [[nodiscard]] bool wantsMoreAhead() const {
    if (m_options.budgetPoints != 0)
      return m_pending.size() < aheadOfASearch && m_tried + m_pending.size() < m_options.budgetPoints;
    if (m_options.budgetSeconds > 0)
      return m_pending.size() < aheadOfASearch || (m_pending.size() < m_pool.size() && !isReady(m_pending.front()));
    return m_pending.empty() || (m_pending.size() < furthestAhead && m_pool.backlog() < m_pool.size());
  }

  static bool isReady(const Pending& pending) {
    const auto ready = [](const auto& answer) {
      return !answer.valid() || answer.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    };
    return ready(pending.point.program) && ready(pending.estimate);
  }

  void prepareAhead(Search& search) {
    for (size_t prepared = 0; prepared < mostPreparedAtOnce && !m_exhausted && wantsMoreAhead(); ++prepared) {
      const std::optional<uint64_t> number = search.propose();
      m_exhausted = !number;
      if (m_exhausted) return;
      Pending& pending =
          m_pending.emplace_back(Pending{*number, m_runner.prepare(m_space.valuesOf(*number), m_setup.size, m_pool)});
      if (m_gpu == nullptr) pending.estimate = estimate(pending.point, false);
    }
  }

  /// Starts the GPU and makes the data while the first programs compile.
  void warmUpOnce() {
    if (m_gpu == nullptr || m_isWarm) return;
    const auto first = std::find_if(m_pending.begin(), m_pending.end(),
                                    [](const Pending& pending) { return pending.point.program.valid(); });
    if (first == m_pending.end()) return;
    m_isWarm = true;
    m_ledger.report("Starting the GPU");
    m_runner.warmUp(first->point, *m_gpu, m_ledger.quietControl());
  }

  PointOutcome outcomeOf(const Pending& pending) {
    if (m_gpu != nullptr)
      return m_runner.run(pending.point,
                          {.timeoutSeconds = m_options.timeoutSeconds, .trial = Trial{m_ledger.bestTime()}}, *m_gpu,
                          m_ledger.quietControl());
    PointOutcome outcome = pending.estimate.get();
    if (outcome.row.status == Status::Ok && !outcome.row.microseconds) {
      outcome.row.status = Status::Unsupported;
      outcome.row.reason =
          "Its blocks take too long to simulate. Give a smaller size in [simulator], or a longer timeout.";
    }
    return outcome;
  }

  /// False when the budget ran out first.
  bool tryPoints() {
    const SweepResult& result = m_ledger.result();
    const std::unique_ptr<Search> search = hasBudget() ? makeGuidedSearch(m_space.axes(), filter(), m_options.seed)
                                                       : makeFullSearch(m_space.combinations(), filter());
    for (const SweepPoint& point : result.points)
      search->record(m_space.numberOf(point.values).value(), point.microseconds);

    while (true) {
      prepareAhead(*search);
      if (m_pending.empty()) return m_exhausted || result.points.size() == result.pointsInSpace;
      warmUpOnce();
      // However short the budget, it tries one point.
      const double deadline = m_options.budgetSeconds > 0 && m_tried != 0 ? m_options.budgetSeconds : HUGE_VAL;
      if (m_ledger.seconds() > deadline) return false;
      const Pending& next = m_pending.front();
      const std::string activity = fmt::format("{} point {} of {}", m_gpu != nullptr ? "Timing" : "Estimating",
                                               withCommas(result.points.size() + 1), withCommas(result.pointsInSpace));
      if (!m_ledger.await(next.point.program, activity, 0) || !m_ledger.await(next.estimate, activity, 0)) continue;

      const PointOutcome outcome = outcomeOf(next);
      search->record(next.number, outcome.row.microseconds);
      m_ledger.add(outcome);
      m_pending.pop_front();
      ++m_tried;
      if (result.origin.compiler.empty()) m_ledger.result().origin.compiler = m_runner.compiler();
    }
  }

  [[nodiscard]] std::string whyUnverified(size_t point, SweepState state) const {
    if (const std::string problem = m_runner.baselineProblem(); !problem.empty())
      return fmt::format("the baseline cannot be used, because {}. Set [baseline] to a configuration that works.",
                         problem);
    const Experiment experiment = m_setup.experiment();
    if (std::all_of(experiment.buffers.begin(), experiment.buffers.end(),
                    [](const BufferSpec& buffer) { return buffer.fixed.expect.kind == Expect::Kind::Nothing; }))
      return "no buffer has 'expect'. Add expect = \"baseline\" to each output.";
    if (m_gpu == nullptr && state == SweepState::Stopped) return "the sweep was stopped first.";
    if (m_shortfalls.contains(point)) return m_shortfalls.at(point);
    return "it has only itself to be compared with.";
  }

  SweepResult conclude(SweepResult result) {
    if (!m_space.commonEdits().empty())
      result.warnings.emplace_back(
          "The grid was made to follow the block, so that the number of threads stays the same.");
    const std::set<std::string> problem = problemParameters(m_setup.experiment());
    for (const SweepAxis& axis : result.axes)
      if (problem.contains(axis.name) && axis.values.size() > 1)
        result.warnings.push_back(
            fmt::format("'{}' sets the problem's size, so the points do different amounts of work.", axis.name));
    if (!result.best) return result;
    const SweepPoint& best = result.points[*result.best];
    if (best.verified == Verified::None)
      result.warnings.push_back("The best point's output is not verified: " +
                                whyUnverified(*result.best, result.state));
    else if (m_shortfalls.contains(*result.best))
      result.warnings.push_back("The best point's output is only partly verified: " + m_shortfalls[*result.best]);
    const PreparedPoint point = m_runner.prepare(best.values, m_setup.size, m_pool);
    result.bestCode = launchAsProgram(point.subject.plan, point.launch);
    return result;
  }

  SweepOptions m_options;
  SweepSpace m_space;
  Setup m_setup;
  PointRunner m_runner;
  Ledger m_ledger;
  /// Null for an estimate.
  Executor* m_gpu;
  bool m_isWarm = false;
  std::deque<Pending> m_pending;
  uint64_t m_tried = 0;
  bool m_exhausted = false;
  /// Why points were not verified at the size that was estimated.
  std::map<size_t, std::string> m_shortfalls;
  /// Last, so that its tasks end before what they use.
  ExecutorPool m_pool;
};

}  // namespace

SweepResult runSweep(const SweepRequest& request, Executor& executor, const ExecutorFactory& makeExecutor,
                     const Control& control, const SweepObserver& observer) {
  return Sweep(request, executor, makeExecutor, control, observer).run();
}

}  // namespace launchlab
