#include "ui/views/memory/access_panel.h"

#include "core/engine/run/access_cost.h"
#include "ui/text.h"
#include "ui/views/memory/memory_chart.h"
#include "ui/widgets/layouts.h"

namespace launchlab {
namespace {

/// The first and last element of one lane's access.
std::pair<int64_t, int64_t> reachOf(const engine::AccessLog& log, const engine::WarpAccess& access, size_t lane) {
  const int64_t width = log.arrays.at(access.array).elementBytes;
  return {unitOf(access.offsets[lane], width), unitOf(access.offsets[lane] + access.bytes - 1, width)};
}

uint64_t costOf(const engine::WarpAccess& access, const engine::LoggedArray& array) {
  return array.space == engine::LoggedArray::Space::Shared ? engine::conflictDegree(access)
                                                           : engine::sectorsOf(access).size();
}

QString verbOf(const engine::WarpAccess& access) {
  if (access.isAtomic) return "updates";
  return access.writes ? "writes" : "reads";
}

}  // namespace

AccessPanel::AccessPanel() {
  layOut(this, makeColumn({makeRow({m_accesses, {m_cost, 1}}), m_picture}, 3));
  connect(m_accesses, &QComboBox::activated, this, &AccessPanel::showPicked);
  connect(m_accesses, &QComboBox::activated, this, &AccessPanel::pickedByUser);
}

const engine::WarpAccess* AccessPanel::picked() const {
  return m_accesses->count() != 0 ? &m_log->accesses.at(m_accesses->currentData().value<size_t>()) : nullptr;
}

std::vector<int64_t> AccessPanel::pickedElements(bool ofWholeWarp) const {
  std::vector<int64_t> elements;
  const engine::WarpAccess* access = picked();
  if (access == nullptr || m_log->arrays.at(access->array).name != m_query.array) return elements;
  for (size_t lane = 0; lane < warpSize; ++lane) {
    if (!access->isActive(lane) || (!ofWholeWarp && lane != m_query.thread % warpSize)) continue;
    for (auto [element, last] = reachOf(*m_log, *access, lane); element <= last; ++element) elements.push_back(element);
  }
  return elements;
}

void AccessPanel::display(const std::shared_ptr<const engine::AccessLog>& log, const engine::AccessQuery& query,
                          std::optional<int64_t> element, std::optional<int> line) {
  if (log && log == m_log && query == m_query && element == m_element && line == m_line) return;
  m_line = line;
  m_log = log;
  m_query = query;
  m_element = element;
  m_accesses->clear();
  const size_t lane = query.thread % warpSize;
  int picked = 0;
  std::pair<int, uint64_t> bestFit;
  for (size_t number = 0; log && number < log->accesses.size(); ++number) {
    const engine::WarpAccess& access = log->accesses[number];
    if (!access.isActive(lane)) continue;
    const engine::LoggedArray& array = log->arrays.at(access.array);
    const auto [first, last] = reachOf(*log, access, lane);
    const int itsLine = log->lines.at(access.line).line;
    const int nearness = 1 + (element >= first && element <= last ? 2 : 0) + (line == itsLine ? 1 : 0);
    const auto fit = array.name == query.array ? std::pair(nearness, costOf(access, array)) : decltype(bestFit){};
    if (fit > bestFit) picked = m_accesses->count();
    bestFit = std::max(bestFit, fit);
    m_accesses->addItem(QString("Line %1 %2 %3").arg(itsLine).arg(verbOf(access), nameOfElement(array, first)),
                        QVariant::fromValue(number));
  }
  m_accesses->setCurrentIndex(picked);
  showPicked();
}

void AccessPanel::showPicked() {
  m_accesses->setEnabled(m_accesses->count() != 0);
  if (m_accesses->count() == 0) {
    m_cost->setText(m_log ? "This thread reads and writes nothing." : "Following this thread…");
    return m_picture->display({}, {}, 0);
  }
  const engine::WarpAccess& access = *picked();
  const engine::LoggedArray& array = m_log->arrays.at(access.array);
  m_accesses->setToolTip(m_log->hasEveryAccess
                             ? "The chosen thread's loads and stores, in order"
                             : "The chosen thread's loads and stores, without a long loop's later rounds");
  m_cost->setText(QString("Warp %1: %2").arg(m_query.thread / warpSize).arg(qt(engine::describeAccess(access, array))));
  m_picture->display(access, array, m_query.thread % warpSize);
}

std::vector<int64_t> elementsOfThread(const engine::AccessLog& log, const engine::AccessQuery& query, bool writes) {
  const size_t lane = query.thread % warpSize;
  std::set<int64_t> elements;
  for (const engine::WarpAccess& access : log.accesses) {
    if (!access.isActive(lane) || access.writes != writes || log.arrays.at(access.array).name != query.array) continue;
    for (auto [element, last] = reachOf(log, access, lane); element <= last; ++element) elements.insert(element);
  }
  return {elements.begin(), elements.end()};
}

}  // namespace launchlab
