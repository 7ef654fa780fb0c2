#include "core/engine/sweep/ledger.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/text.h"

namespace launchlab::engine {

Ledger::Ledger(SweepResult start, const Control& control, SweepObserver observer)
    : m_result(std::move(start)),
      m_control(control),
      m_observer(std::move(observer)),
      m_earlierSeconds(m_result.seconds) {
  for (size_t index = 0; index < m_result.points.size(); ++index) offerAsBest(index);
}

double Ledger::bestTime() const { return m_result.best ? *m_result.points[*m_result.best].microseconds : 0; }

std::vector<size_t> Ledger::ranking() const {
  const std::vector<SweepPoint>& points = m_result.points;
  std::vector<size_t> order;
  for (size_t index = 0; index < points.size(); ++index)
    if (points[index].status == Status::Ok && points[index].microseconds) order.push_back(index);
  std::ranges::stable_sort(order, {}, [&](size_t index) { return *points[index].microseconds; });
  return order;
}

void Ledger::offerAsBest(size_t index) {
  const SweepPoint& point = m_result.points[index];
  if (point.status == Status::Ok && point.microseconds && (!m_result.best || *point.microseconds < bestTime()))
    m_result.best = index;
}

void Ledger::noteBaseline(size_t index, const PointOutcome& outcome) {
  if (outcome.isBaseline)
    m_baselinePoints[index] = outcome.baseline;
  else if (!outcome.baseline.empty() && outcome.row.verified != Verified::None)
    m_confirmedBaselines[outcome.baseline] = outcome.row.verified;
  if (m_result.baseline.empty()) m_result.baseline = outcome.baselineName;
  if (!outcome.caveat.empty() && !std::exchange(m_hasCaveat, true)) warn(outcome.caveat);
  noteWaived(outcome.waived);
  m_changed = true;
}

void Ledger::add(const PointOutcome& outcome) {
  const size_t index = m_result.points.size();
  m_result.points.push_back(outcome.row);
  m_work.resize(index);
  m_work.push_back(outcome.work);
  if (index == 0) m_nextReport = 0;  // the first point is news at once
  if (outcome.warpInstructions > 0) m_warpInstructions[index] = outcome.warpInstructions;
  noteBaseline(index, outcome);
  offerAsBest(index);
}

void Ledger::replace(size_t index, const PointOutcome& outcome) {
  m_result.points.at(index) = outcome.row;
  noteBaseline(index, outcome);
  if (m_result.best != index) return offerAsBest(index);
  m_result.best.reset();
  for (size_t other = 0; other < m_result.points.size(); ++other) offerAsBest(other);
}

void Ledger::warn(std::string sentence) {
  if (std::ranges::count(m_result.warnings, sentence) == 0) m_result.warnings.push_back(std::move(sentence));
  m_changed = true;
}

void Ledger::noteChecks(Checks checks, const std::string& note) {
  m_result.checks = checks;
  if (checks == Checks::None) warn(std::string(trimmed("The simulator did not check the best point. " + note)));
}

void Ledger::noteWaived(const Findings& waived) {
  for (const Finding& finding : waived)
    warn(fmt::format("The experiment waives the finding {} on line {}.", nameOf(finding.kind),
                     finding.line.value_or(0)));
}

void Ledger::report(const std::string& activity) {
  if (m_control.stop.stop_requested()) throw Interrupted(false, {activity});
  const double now = seconds();
  if (now < m_nextReport) return;
  m_result.seconds = m_earlierSeconds + now;
  if (m_control.report) m_control.report({activity});
  if (m_observer && std::exchange(m_changed, false)) m_observer(m_result);
  // An observer that copies or saves a large sweep gets at most a tenth of the time.
  m_nextReport = now + std::max(0.15, (seconds() - now) * 10);
}

SweepResult Ledger::finish(SweepState state) {
  for (const auto& [index, baseline] : m_baselinePoints) {
    SweepPoint& point = m_result.points[index];
    if (point.status == Status::Ok && m_confirmedBaselines.contains(baseline))
      point.verified = m_confirmedBaselines[baseline];
  }
  for (SweepPoint& point : m_result.points) point.verified = std::min(point.verified, m_mostVerified);
  m_result.state = state;
  m_result.seconds = m_earlierSeconds + seconds();
  return std::move(m_result);
}

}  // namespace launchlab::engine
