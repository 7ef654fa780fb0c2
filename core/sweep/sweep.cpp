#include "core/sweep/sweep.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/run/estimate_size.h"
#include "core/sweep/compile_hosts.h"
#include "core/sweep/leaders.h"
#include "core/sweep/losses.h"
#include "core/sweep/point_loop.h"
#include "core/sweep/provenance.h"
#include "core/sweep/search.h"
#include "core/sweep/summary.h"
#include "core/sweep/sweep_gpus.h"
#include "core/sweep/verify_estimated.h"

namespace launchlab {
namespace {

constexpr size_t mostProbes = 256;
/// Each holds its own copy of the buffers.
constexpr size_t mostSimulators = 8;

Setup withCommonEdits(Setup setup, const SweepSpace& space) {
  setup.edits.insert(setup.edits.end(), space.commonEdits().begin(), space.commonEdits().end());
  setup.size = ProblemSize::Full;
  return setup;
}

/// Several GPUs finish points in any order, and this is the order in which one would have.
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
      : m_options(request.options),
        m_space(request.setup, m_options.launch),
        m_setup(withCommonEdits(request.setup, m_space)),
        m_runner(request, m_setup, m_space.axes()),
        m_ledger(startingResult(request, m_setup, m_space, m_runner.sources()), control, observer),
        m_gpus(usableGpus(request)),
        m_compilers(m_gpus.gpus, request.environment, makeExecutor),
        m_pool(measures() ? m_compilers.seats() : std::min(coreCount(), mostSimulators),
               [this, makeExecutor] { return measures() ? m_compilers.makeCompiler() : makeSimulator(makeExecutor); }) {
    const std::string& problem = request.environment.compilerProblem;
    const bool compilesOnItsHost = !m_setup.device.host.empty() && request.environment.nvrtcMajor == 0;
    if (!measures() && !problem.empty() && !compilesOnItsHost && !lowerCase(m_runner.sources().path).ends_with(".ptx"))
      throw UnsupportedError(problem);
    for (const std::string& warning : m_gpus.warnings) m_ledger.warn(warning);
    if (measures()) m_crew.emplace(m_gpus.gpus, executor, makeExecutor, m_runner, m_ledger);
  }

  SweepResult run() {
    SweepState state = SweepState::Stopped;
    try {
      chooseSize();
      const bool triedAll = PointLoop(m_space, m_options, m_runner, m_ledger, m_pool, m_crew ? &*m_crew : nullptr)
                                .run(*makeSearch(m_options.seed), m_setup.size);
      if (m_crew)
        retimeLeaders(m_ledger, m_runner, m_pool, *m_crew, m_options.timeoutSeconds);
      else
        m_shortfalls = verifyEstimatedPoints(m_ledger, m_runner, m_pool, m_options);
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
  [[nodiscard]] bool hasBudget() const { return m_options.budgetPoints != 0 || m_options.budgetSeconds > 0; }

  [[nodiscard]] std::unique_ptr<Executor> makeSimulator(const ExecutorFactory& makeExecutor) const {
    std::unique_ptr<Executor> executor = makeExecutor();
    executor->aimAt(m_setup.device);
    return executor;
  }

  std::unique_ptr<Search> makeSearch(uint64_t seed) {
    const PointFilter filter = [this, stop = m_ledger.quietControl().stop](uint64_t number) {
      if (stop.stop_requested()) throw Interrupted(false, {});  // `where` may drop millions of points in a row
      return m_space.allows(number);
    };
    return hasBudget() ? makeGuidedSearch(m_space.axes(), filter, seed)
                       : makeFullSearch(m_space.combinations(), filter);
  }

  /// Times are comparable only at one size, so the first point that can launch decides it for all.
  bool estimatesInFull(const RunOptions& options) {
    const std::unique_ptr<Search> order = makeSearch(0);
    for (size_t probe = 0; probe < mostProbes; ++probe) {
      const std::optional<uint64_t> number = order->propose();
      if (!number) break;
      const auto answer =
          m_runner.runIn(m_pool, m_runner.prepare(m_space.valuesOf(*number), ProblemSize::Full, m_pool), options);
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
    if (!measures() && result.points.empty())
      result.origin.simulatorSize =
          sizeToEstimateAt(experiment, {.timeoutSeconds = m_options.timeoutSeconds}, [this](const RunOptions& quickly) {
            return estimatesInFull(quickly);
          }) == ProblemSize::Simulator;
    if (result.origin.simulatorSize) m_setup.size = ProblemSize::Simulator;
    result.parameters = m_setup.plan(experiment).parameters;
    for (const SweepAxis& axis : m_space.axes()) result.parameters.erase(axis.name);
  }

  [[nodiscard]] std::string whyUnverified(size_t point, SweepState state) const {
    if (const std::string problem = m_runner.baselineProblem(); !problem.empty())
      return fmt::format("the baseline cannot be used, because {}. Set [baseline] to a configuration that works.",
                         problem);
    const Experiment experiment = m_setup.experiment();
    if (std::all_of(experiment.buffers.begin(), experiment.buffers.end(),
                    [](const BufferSpec& buffer) { return buffer.fixed.expect.kind == Expect::Kind::Nothing; }))
      return "no buffer has 'expect'. Add expect = \"baseline\" to each output.";
    if (!measures() && state == SweepState::Stopped) return "the sweep was stopped first.";
    if (m_shortfalls.contains(point)) return m_shortfalls.at(point);
    return "it has only itself to be compared with.";
  }

  SweepResult conclude(SweepResult result) {
    if (!hasBudget() && (m_gpus.gpus.size() > 1 || !gpusOf(result).empty())) sortRows(result, m_space);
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
    result.bestCode = m_runner.launchCode(best.values, m_setup.size);
    return result;
  }

  SweepOptions m_options;
  SweepSpace m_space;
  Setup m_setup;
  PointRunner m_runner;
  Ledger m_ledger;
  SweepGpus m_gpus;
  CompileHosts m_compilers;
  /// Why points were not verified at the size that was estimated.
  std::map<size_t, std::string> m_shortfalls;
  /// These come last, so that their threads end before what they use.
  ExecutorPool m_pool;
  std::optional<GpuCrew> m_crew;
};

}  // namespace

SweepResult runSweep(const SweepRequest& request, Executor& executor, const ExecutorFactory& makeExecutor,
                     const Control& control, const SweepObserver& observer) {
  return Sweep(request, executor, makeExecutor, control, observer).run();
}

}  // namespace launchlab
