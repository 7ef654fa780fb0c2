#include "core/engine/sweep/point_loop.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/units.h"

namespace launchlab::engine {
namespace {

/// Far enough to find more compilations where many points in a row share one.
constexpr size_t furthestAhead = 4096;
constexpr size_t mostPreparedAtOnce = 64;
/// A point's reasons take several times the room of all else that is known of it.
constexpr uint64_t mostExplained = 2000;
/// A search chooses worse the more answers it is waiting for.
constexpr size_t aheadOfASearch = 4;

template <class Answer>
bool isAtHand(const std::shared_future<Answer>& answer) {
  return !answer.valid() || answer.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace

bool PointLoop::wantsMoreAhead() const {
  const size_t ahead = m_pending.size();
  const bool searchIsIdle = ahead < aheadOfASearch + gpus() - 1;
  if (m_options.budgetPoints != 0) return searchIsIdle && m_tried + ahead < m_options.budgetPoints;
  if (m_options.budgetSeconds > 0)
    return searchIsIdle || (ahead < m_pool.size() &&
                            !(isAtHand(m_pending.front().point.program) && isAtHand(m_pending.front().estimate)));
  return ahead < gpus() || (ahead < furthestAhead && m_pool.backlog() < m_pool.size());
}

/// However short the budget, it tries one point.
bool PointLoop::isOutOfTime() const {
  return m_options.budgetSeconds > 0 && m_tried != 0 && m_ledger.seconds() > m_options.budgetSeconds;
}

std::string PointLoop::activity() const {
  const SweepResult& result = m_ledger.result();
  std::string text = fmt::format("{} point {} of {}", m_crew != nullptr ? "Timing" : "Estimating",
                                 withCommas(result.points.size() + 1), withCommas(result.pointsInSpace));
  if (gpus() == 1) return text;
  const size_t remaining = m_crew->remaining();
  return fmt::format("{} on {}{} GPUs", text, remaining < gpus() ? fmt::format("{} of ", remaining) : "", gpus());
}

void PointLoop::prepareAhead(Search& search, experiment::ProblemSize size) {
  for (size_t prepared = 0; prepared < mostPreparedAtOnce && !m_exhausted && wantsMoreAhead(); ++prepared) {
    const std::optional<uint64_t> number = search.propose();
    m_exhausted = !number;
    if (m_exhausted) return;
    Pending& pending =
        m_pending.emplace_back(Pending{*number, m_runner.prepare(m_space.valuesOf(*number), size, m_pool)});
    if (m_crew == nullptr)
      pending.estimate =
          m_runner.runIn(m_pool, pending.point, {.timeoutSeconds = m_options.timeoutSeconds, .mode = EstimateOnly{}});
    else if (gpus() > 1)
      m_crew->share(*number, pending.point, m_options.timeoutSeconds);
  }
}

/// Starts the GPU and makes the data while the first programs compile.
void PointLoop::warmUpOnce() {
  if (m_crew == nullptr || gpus() > 1 || m_isWarm) return;
  const auto first =
      std::ranges::find_if(m_pending, [](const Pending& pending) { return pending.point.program.valid(); });
  if (first == m_pending.end()) return;
  m_isWarm = true;
  m_ledger.report("Starting the GPU");
  m_crew->warmUp(first->point);
}

PointOutcome PointLoop::outcomeOf(const Pending& pending) {
  if (m_crew != nullptr)
    return m_crew->time(pending.point,
                        {.timeoutSeconds = m_options.timeoutSeconds, .mode = Trial{m_ledger.bestTime()}});
  PointOutcome outcome = pending.estimate.get();
  if (m_ledger.result().pointsInSpace > mostExplained && !m_options.profilesAll) outcome.row.profiles.clear();
  if (outcome.row.status == Status::Ok && !outcome.row.microseconds) {
    outcome.row.status = Status::Unsupported;
    outcome.row.reason =
        "Its blocks take too long to simulate. Give a smaller size in [simulator], or a longer timeout.";
  }
  return outcome;
}

void PointLoop::enter(Search& search, uint64_t number, const PointOutcome& outcome) {
  search.record(number, outcome.row.microseconds);
  m_ledger.add(outcome);
  m_pending.erase(std::ranges::find(m_pending, number, &Pending::number));
  ++m_tried;
  if (std::string& compiler = m_ledger.result().origin.compiler; compiler.empty()) compiler = m_runner.compiler();
}

/// It waits only a moment, so that more can be prepared meanwhile.
void PointLoop::tryNext(Search& search) {
  const std::string doing = activity();
  if (gpus() > 1) {
    m_ledger.report(doing);
    for (const GpuCrew::Timed& timed : m_crew->collect()) enter(search, timed.number, timed.outcome);
    return;
  }
  // The GPU does not wait for a slow compile while a later one is done. A search keeps its order, so that it repeats.
  const auto isCompiled = [](const Pending& pending) { return isAtHand(pending.point.program); };
  const bool mayOvertake = m_crew != nullptr && m_options.budgetPoints == 0 && m_options.budgetSeconds == 0;
  const auto compiled = mayOvertake ? std::ranges::find_if(m_pending, isCompiled) : m_pending.end();
  const Pending& next = compiled != m_pending.end() ? *compiled : m_pending.front();
  if (m_ledger.await(next.point.program, doing, 0) && m_ledger.await(next.estimate, doing, 0))
    enter(search, next.number, outcomeOf(next));
}

bool PointLoop::tryAll(Search& search, experiment::ProblemSize size) {
  while (true) {
    prepareAhead(search, size);
    if (m_pending.empty()) return m_exhausted;
    warmUpOnce();
    if (isOutOfTime()) return false;
    tryNext(search);
  }
}

bool PointLoop::run(Search& search, experiment::ProblemSize size) {
  const SweepResult& result = m_ledger.result();
  for (const SweepPoint& point : result.points)
    search.record(m_space.numberOf(point.values).value(), point.microseconds);
  const auto keepWhatIsTimed = [&] {
    if (gpus() == 1) return;
    for (const GpuCrew::Timed& timed : m_crew->stopSharing()) enter(search, timed.number, timed.outcome);
  };
  bool triedAll = false;
  try {
    triedAll = tryAll(search, size);
  } catch (...) {
    keepWhatIsTimed();
    throw;
  }
  keepWhatIsTimed();
  return triedAll || result.points.size() == result.pointsInSpace;
}

}  // namespace launchlab::engine
