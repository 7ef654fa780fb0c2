#include "core/engine/sweep/winner_checks.h"

#include "core/base/parallel.h"

namespace launchlab::engine {
namespace {

constexpr const char* checkingActivity = "Checking the best point on the simulator";
/// Each checker holds the data twice.
constexpr uint64_t dataOfAllCheckers = uint64_t{2} << 30;
constexpr size_t mostCheckers = 8;

uint64_t bytesOfData(const Pipeline& pipeline) {
  return std::max<uint64_t>(pipeline.setup().plan(pipeline.experiment()).deviceBytes(), 1);
}

}  // namespace

WinnerChecks::WinnerChecks(Ledger& ledger, PointRunner& runner, ExecutorPool& compilers,
                           const ExecutorFactory& makeExecutor)
    : m_ledger(ledger),
      m_runner(runner),
      m_compilers(compilers),
      m_pool(std::clamp<size_t>(dataOfAllCheckers / bytesOfData(runner.pipeline()), 1,
                                std::min(coreCount(), mostCheckers)),
             simulatorsOf(runner.pipeline().setup().device, makeExecutor)) {}

void WinnerChecks::begin() {
  Pipeline& pipeline = m_runner.pipeline();
  m_baselineFlaw = m_pool.submit<std::string>([&pipeline](Executor& executor, const Control& control) {
    return unlessItFails<std::string>([&]() -> std::string {
      Candidate candidate = pipeline.prepare({}, experiment::ProblemSize::Full);
      if (std::ranges::none_of(candidate.full.plan.buffers, &experiment::Expect::isBaseline,
                               &experiment::BufferPlan::expect))
        return {};
      Pipeline::compile(candidate, executor, control);
      return pipeline.baselines().simulatedFlaw(pipeline.baselines().of(candidate, executor, control).value(), executor,
                                                control);
    });
  });
  for (size_t checker = 1; checker < m_pool.size(); ++checker)
    m_pool.submit<bool>([&pipeline](Executor& executor, const Control& control) {
      return unlessItFails<bool>([&] {
        cuda::Device simulated = pipeline.setup().device;
        simulated.ordinal = -1;
        executor.prepare({.device = simulated}, control);
        return true;
      });
    });
}

const std::shared_future<SpotCheck>& WinnerChecks::checkOf(size_t point) {
  std::shared_future<SpotCheck>& check = m_checks[point];
  if (check.valid()) return check;
  const PreparedPoint prepared =
      m_runner.prepare(m_ledger.result().points[point].values, experiment::ProblemSize::Full, m_compilers);
  return check = m_pool.submit<SpotCheck>(
             [&pipeline = m_runner.pipeline(), prepared](Executor& executor, const Control& control) {
               return unlessItFails<SpotCheck>(
                   [&] { return pipeline.checkBesideGpu(prepared.compiled(), SpotEffort::Glance, executor, control); });
             });
}

void WinnerChecks::anticipate() {
  const std::vector<size_t> order = m_ledger.ranking();
  for (size_t place = 0; place < std::min(order.size(), m_pool.size()); ++place) checkOf(order[place]);
}

bool WinnerChecks::settle() {
  SweepResult& sweep = m_ledger.result();
  const std::optional<size_t> first = sweep.best;
  while (sweep.best) {
    const size_t best = *sweep.best;
    const std::shared_future<SpotCheck> check = checkOf(best);
    if (best != first) anticipate();
    m_ledger.await(check, checkingActivity);
    Result result;
    takeSpotCheck(result, check.get());
    if (result.status == Status::Ok) {
      m_ledger.noteChecks(result.checks, result.checksNote);
      m_ledger.noteWaived(result.waived);
      break;
    }
    PointOutcome outcome{sweep.points[best]};
    noteFailure(outcome.row, result);
    m_ledger.replace(best, outcome);
  }
  return sweep.best == first;
}

void WinnerChecks::judgeBaseline() {
  m_ledger.await(m_baselineFlaw, "Checking the baseline on the simulator");
  const std::string& flaw = m_baselineFlaw.get();
  if (flaw.empty()) return;
  m_runner.pipeline().baselines().noteFlaw(flaw);
  const bool hasOtherReference =
      std::ranges::any_of(m_runner.pipeline().experiment().buffers,
                          [](const experiment::BufferSpec& buffer) { return buffer.fixed.expect.isIndependent(); });
  m_ledger.withdrawBaseline(hasOtherReference ? Verified::Subset : Verified::None);
}

}  // namespace launchlab::engine
