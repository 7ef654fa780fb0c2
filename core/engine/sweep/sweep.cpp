#include "core/engine/sweep/sweep.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/engine/run/single_run.h"
#include "core/engine/sweep/compile_hosts.h"
#include "core/engine/sweep/idle_axes.h"
#include "core/engine/sweep/leaders.h"
#include "core/engine/sweep/point_loop.h"
#include "core/engine/sweep/point_profiles.h"
#include "core/engine/sweep/provenance.h"
#include "core/engine/sweep/search.h"
#include "core/engine/sweep/summary.h"
#include "core/engine/sweep/sweep_gpus.h"
#include "core/engine/sweep/verify_estimated.h"
#include "core/engine/sweep/winner_checks.h"
#include "core/experiment/check/launch_code.h"

namespace launchlab::engine {
namespace {

constexpr size_t mostProbes = 256;
constexpr uint64_t mostReordered = 4096;
/// Each holds its own copy of the buffers.
constexpr size_t mostSimulators = 8;

/// Points are timed as their programs and GPUs are ready, and listed in the order of the axes.
void sortRows(SweepResult& result, const SweepSpace& space) {
  std::vector<std::pair<uint64_t, size_t>> order;
  order.reserve(result.points.size());
  for (const SweepPoint& point : result.points) order.emplace_back(space.numberOf(point.values).value(), order.size());
  std::ranges::sort(order);
  std::vector<SweepPoint> rows = std::exchange(result.points, {});
  const std::optional<size_t> best = result.best;
  for (const auto& [number, index] : order) {
    if (index == best) result.best = result.points.size();
    result.points.push_back(std::move(rows[index]));
  }
}

class Sweep {
 public:
  Sweep(const SweepRequest& request, Executor& executor, const ExecutorFactory& makeExecutor, const Control& control,
        const SweepObserver& observer)
      : m_request(request),
        m_executor(executor),
        m_options(request.options),
        m_space(request.setup, m_options.launch),
        m_setup(request.setup.with(m_space.commonEdits())),
        m_runner(request, m_setup, m_space.axes()),
        m_ledger(startingResult(request, m_setup, m_space, m_runner.pipeline().sources()), control, observer),
        m_gpus(usableGpus(request)),
        m_compilers(m_gpus.gpus, request.environment, makeExecutor),
        m_pool(measures() ? m_compilers.seats() : std::min(coreCount(), mostSimulators),
               measures() ? [this] { return m_compilers.makeCompiler(); } : simulatorsOf(m_setup.device, makeExecutor)),
        m_profiles(m_ledger, m_runner, m_pool, makeExecutor) {
    const std::string& problem = request.environment.compilerProblem;
    const bool compilesOnItsHost = !m_setup.device.host.empty() && request.environment.nvrtcMajor == 0;
    if (!measures() && !problem.empty() && !compilesOnItsHost &&
        !cuda::isCompiledCode(m_runner.pipeline().sources().path))
      throw UnsupportedError(problem);
    for (const std::string& warning : m_gpus.warnings) m_ledger.warn(warning);
    if (m_options.checks) m_checks.emplace(m_ledger, m_runner, m_pool, makeExecutor);
    if (measures()) m_crew.emplace(m_gpus.gpus, executor, makeExecutor, m_runner, m_ledger);
  }

  SweepResult run() {
    SweepState state = SweepState::Stopped;
    try {
      chooseSize();
      if (m_crew && m_checks) m_checks->begin();
      const bool triedAll = PointLoop(m_space, m_options, m_runner, m_ledger, m_pool, m_crew ? &*m_crew : nullptr)
                                .run(*makeSearch(m_options.seed), size());
      if (m_crew)
        settleMeasuredWinner();
      else
        settleEstimatedWinner();
      if (!m_ledger.result().best) excuseFailuresOfGuesses();
      m_profiles.settle(m_options.profilesAll);
      state = triedAll ? SweepState::Finished : SweepState::OutOfBudget;
    } catch (const Interrupted&) {
      state = SweepState::Stopped;
    } catch (const NoWorkerLeft& last) {
      if (*last.what() != '\0') m_ledger.warn(last.what());
      m_ledger.warn("No worker is left, so the sweep stopped. The points so far are kept, and it can be resumed.");
    }
    return conclude(m_ledger.finish(state));
  }

 private:
  [[nodiscard]] bool measures() const { return !m_gpus.gpus.empty(); }
  experiment::ProblemSize size() { return m_ledger.result().origin.size(); }
  [[nodiscard]] bool hasBudget() const { return m_options.budgetPoints != 0 || m_options.budgetSeconds > 0; }

  std::unique_ptr<Search> makeSearch(uint64_t seed) {
    const PointFilter filter = [this, stop = m_ledger.quietControl().stop](uint64_t number) {
      if (stop.stop_requested()) throw Interrupted(false, {});  // `where` may drop millions of points in a row
      return m_space.allows(number);
    };
    return hasBudget() ? makeGuidedSearch(m_space.axes(), filter, seed)
                       : makeFullSearch(m_space.combinations(), filter, slowestToCompile());
  }

  /// Larger tiles and unrolling take longer to compile, and one that began last would leave the other cores idle.
  std::vector<uint64_t> slowestToCompile() {
    const uint64_t combinations = m_space.combinations();
    if (!measures() || combinations > mostReordered || combinations <= m_pool.size()) return {};
    std::vector<std::pair<double, uint64_t>> sizes;
    for (uint64_t number = 0; number < combinations; ++number) {
      double size = 1;
      for (const experiment::Scalar& value : m_space.valuesOf(number))
        size *= std::max(std::abs(static_cast<double>(experiment::numberOf(value))), 1.0);
      sizes.emplace_back(std::isnan(size) ? 0 : -size, number);
    }
    std::ranges::sort(sizes);
    const auto requestOf = [&](uint64_t number) {
      return m_runner.pipeline().prepare(m_runner.editsAt(m_space.valuesOf(number)), size()).full.request;
    };
    try {
      if (requestOf(sizes.front().second) == requestOf(sizes.back().second)) return {};
    } catch (const InputError&) {
      return {};  // its row will say why
    }
    const auto first = sizes | std::views::take(combinations / 2) | std::views::values;
    return {first.begin(), first.end()};
  }

  /// Times are comparable only at one size, so the first point that can launch decides it for all.
  bool estimatesInFull(const RunOptions& options) {
    const std::unique_ptr<Search> order = makeSearch(0);
    for (size_t probe = 0; probe < mostProbes; ++probe) {
      const std::optional<uint64_t> number = order->propose();
      if (!number) break;
      const auto answer = m_runner.runIn(
          m_pool, m_runner.prepare(m_space.valuesOf(*number), experiment::ProblemSize::Full, m_pool), options);
      m_ledger.await(answer, "Trying the full size");
      const PointOutcome& outcome = answer.get();
      if (outcome.launched && (outcome.row.status == Status::Ok || outcome.row.status == Status::Unsupported))
        return outcome.row.microseconds.has_value();
    }
    return true;  // so the rows say why nothing works at the size that matters
  }

  void chooseSize() {
    SweepResult& result = m_ledger.result();
    const experiment::Experiment& experiment = m_runner.pipeline().experiment();
    if (!measures() && result.points.empty())
      result.origin.simulatorSize =
          sizeToEstimateAt(experiment, {.timeoutSeconds = m_options.timeoutSeconds}, [this](const RunOptions& quickly) {
            return estimatesInFull(quickly);
          }) == experiment::ProblemSize::Simulator;
    result.parameters = experiment::resolve(experiment, m_setup.device, size()).parameters;
    for (const SweepAxis& axis : m_space.axes()) result.parameters.erase(axis.name);
  }

  /// A trial sees no fault in a grid that is too small when the baseline's is too.
  bool bestCoversItsData() {
    const SweepResult& sweep = m_ledger.result();
    const std::optional<size_t> first = sweep.best;
    while (sweep.best) {
      const SweepPoint& row = sweep.points[*sweep.best];
      const PreparedPoint best = m_runner.prepare(row.values, experiment::ProblemSize::Full, m_pool);
      const auto isShownWhole = [](const experiment::BufferPlan& buffer) {
        return buffer.expect.isIndependent() || (buffer.expect.isBaseline() && !buffer.init.hasContents());
      };
      const experiment::Plan& plan = best.candidate.full.plan;
      if (row.verified == Verified::Full && std::ranges::any_of(plan.buffers, isShownWhole) &&
          (plan.launches.size() == 1 || sweep.baseline.empty()))
        break;
      m_ledger.await(best.program, "Seeing whether the best point covers its data");
      const PointOutcome outcome = m_crew->time(best, {.timed = false, .timeoutSeconds = m_options.timeoutSeconds});
      if (outcome.row.status != Status::WrongResult) break;
      m_ledger.replace(*sweep.best, outcome);
    }
    return sweep.best == first;
  }

  void settleMeasuredWinner() {
    do {
      if (m_checks) m_checks->anticipate();
      m_profiles.anticipate();
      retimeLeaders(m_ledger, m_runner, m_pool, *m_crew, m_options.timeoutSeconds);
    } while (!bestCoversItsData() || (m_checks && !m_checks->settle()));
    if (m_checks) m_checks->judgeBaseline();
  }

  void settleEstimatedWinner() {
    const EstimatesVerified verified = verifyEstimatedPoints(m_ledger, m_runner, m_pool, m_options);
    m_shortfalls = verified.shortfalls;
    const std::optional<size_t>& best = m_ledger.result().best;
    if (!m_checks || !best) return;
    if (verified.simulatedWhole.contains(*best))
      m_ledger.noteChecks(Checks::All, {});
    else
      m_checks->settle();
  }

  /// With no best point: runs an example of each kind of failure, and where its error rests on a guess, makes all the
  /// points of that kind partial.
  void excuseFailuresOfGuesses() {
    if (m_runner.pipeline().experiment().guesses.empty()) return;
    SweepResult& sweep = m_ledger.result();
    for (const FailureGroup& group : failuresOf(sweep)) {
      if (exitCodeOf(group.status) != exitCodeOf(Status::Fault)) continue;
      m_ledger.report("Looking into the guesses");
      const experiment::Setup setup = m_setup.with(m_runner.editsAt(sweep.points[group.example].values));
      const RunOptions once{.timed = false, .checks = m_options.checks, .timeoutSeconds = m_options.timeoutSeconds};
      if (!runSetup(setup, m_request.asWritten, once, m_executor, m_ledger.quietControl()).restsOnGuess) continue;
      for (SweepPoint& point : sweep.points) {
        if (point.status != group.status || point.kind != group.kind) continue;
        point.status = Status::Partial;
        point.reason += " This may come from launchlab's guesses, and not from your program.";
      }
    }
  }

  void describeBest(SweepResult& result) {
    try {
      const experiment::Plan plan =
          m_runner.pipeline()
              .prepare(m_runner.editsAt(result.points[*result.best].values), experiment::ProblemSize::Full)
              .full.plan;
      result.bestCode = experiment::launchAsProgram(plan, m_runner.sweptLaunch(plan));
      for (const experiment::LaunchPlan& launch : plan.launches)
        result.timedLaunches.push_back({static_cast<uint64_t>(launch.index), launch.kernel, launch.count()});
    } catch (const InputError&) {
      return;  // only a saved sweep that was edited by hand has a time for such a point
    }
  }

  std::string whyUnverified(size_t point, SweepState state) {
    if (const std::string problem = m_runner.pipeline().baselines().firstFlaw(); !problem.empty())
      return fmt::format("the baseline cannot be used, because {}. Set [baseline] to a configuration that works.",
                         problem);
    if (std::ranges::all_of(m_runner.pipeline().experiment().buffers, [](const experiment::BufferSpec& buffer) {
          return buffer.fixed.expect.kind == experiment::Expect::Kind::Nothing;
        }))
      return "no buffer has 'expect'. Add expect = \"baseline\" to each output.";
    if (!measures() && state == SweepState::Stopped) return "the sweep was stopped first.";
    if (m_shortfalls.contains(point)) return m_shortfalls.at(point);
    return m_ledger.hasCaveat() ? "agreeing with this baseline shows nothing."
                                : "it has only itself to be compared with.";
  }

  SweepResult conclude(SweepResult result) {
    const std::vector<std::string> idle = idleAxes(result, m_ledger.work());
    if (!hasBudget() && measures()) sortRows(result, m_space);
    if (!m_space.commonEdits().empty())
      result.warnings.emplace_back(
          "The grid was made to follow the block, so that the number of threads stays the same.");
    const std::set<std::string> problem = experiment::problemParameters(m_setup.experiment());
    for (const SweepAxis& axis : result.axes)
      if (problem.contains(axis.name) && axis.values.size() > 1)
        result.warnings.push_back(
            fmt::format("'{}' sets the problem's size, so the points do different amounts of work.", axis.name));
    for (const std::string& axis : idle)
      if (!problem.contains(axis))
        result.warnings.push_back(
            fmt::format("'{}' changes nothing: its points have the same code and the same launches, so "
                        "any difference in their times is noise.",
                        axis));
    if (!m_options.checks) result.checks = Checks::Off;
    if (!result.best) return result;
    if (result.state == SweepState::Stopped && result.checks == Checks::None)
      result.warnings.emplace_back("The sweep was stopped before the simulator checked the best point.");
    const SweepPoint& best = result.points[*result.best];
    if (best.verified == Verified::None)
      result.warnings.push_back("The best point's output is not verified: " +
                                whyUnverified(*result.best, result.state));
    else if (best.verified == Verified::Subset && !m_runner.pipeline().baselines().firstFlaw().empty())
      result.warnings.push_back("The best point's output is only partly verified: " +
                                whyUnverified(*result.best, result.state));
    else if (m_shortfalls.contains(*result.best))
      result.warnings.push_back("The best point's output is only partly verified: " + m_shortfalls[*result.best]);
    describeBest(result);
    return result;
  }

  const SweepRequest& m_request;
  Executor& m_executor;
  SweepOptions m_options;
  SweepSpace m_space;
  experiment::Setup m_setup;
  PointRunner m_runner;
  Ledger m_ledger;
  SweepGpus m_gpus;
  CompileHosts m_compilers;
  /// Why points were not verified at the size that was estimated.
  std::map<size_t, std::string> m_shortfalls;
  /// These come last, so that their threads end before what they use.
  ExecutorPool m_pool;
  PointProfiles m_profiles;
  std::optional<WinnerChecks> m_checks;
  std::optional<GpuCrew> m_crew;
};

}  // namespace

SweepResult runSweep(const SweepRequest& request, Executor& executor, const ExecutorFactory& makeExecutor,
                     const Control& control, const SweepObserver& observer) {
  return Sweep(request, executor, makeExecutor, control, observer).run();
}

}  // namespace launchlab::engine
