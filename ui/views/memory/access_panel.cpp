#include "ui/views/memory/access_panel.h"

#include <QComboBox>
#include <QLabel>
#include <QVBoxLayout>

#include "core/engine/run/access_cost.h"
#include "ui/text.h"
#include "ui/views/memory/memory_chart.h"
#include "ui/views/memory/warp_picture.h"
#include "ui/widgets/labels.h"

namespace launchlab {
namespace {

/// The first and last element of one lane's access.
std::pair<int64_t, int64_t> reachOf(const AccessLog& trace, const WarpAccess& access, size_t lane) {
  const int64_t width = trace.arrays.at(access.array).elementBytes;
  return {unitOf(access.offsets[lane], width), unitOf(access.offsets[lane] + access.bytes - 1, width)};
}

uint64_t costOf(const WarpAccess& access, const LoggedArray& array) {
  return array.space == LoggedArray::Space::Shared ? conflictDegree(access) : sectorsOf(access).size();
}

QString verbOf(const WarpAccess& access) {
  if (access.isAtomic) return "updates";
  return access.writes ? "writes" : "reads";
}

}  // namespace

AccessPanel::AccessPanel() : m_accesses(new QComboBox), m_verdict(makeLabel()), m_picture(new WarpPicture) {
  m_accesses->setAccessibleName("Access");

  m_accesses->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  m_accesses->setMinimumContentsLength(22);
  m_verdict->setAccessibleName("Access verdict");
  auto* row = new QHBoxLayout;
  row->addWidget(m_accesses);
  row->addWidget(m_verdict, 1);
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(3);
  column->addLayout(row);
  column->addWidget(m_picture);
  connect(m_accesses, &QComboBox::activated, this, &AccessPanel::showPicked);
}

void AccessPanel::display(const std::shared_ptr<const AccessLog>& trace, const AccessQuery& query,
                          std::optional<int64_t> element, std::optional<int> line) {
  if (trace && trace == m_trace && query == m_query && element == m_element) return;
  m_trace = trace;
  m_query = query;
  m_element = element;
  m_accesses->clear();
  const size_t lane = query.thread % warpSize;
  int picked = 0;
  std::pair<int, uint64_t> bestFit;
  for (size_t number = 0; trace && number < trace->accesses.size(); ++number) {
    const WarpAccess& access = trace->accesses[number];
    if (!access.isActive(lane)) continue;
    const LoggedArray& array = trace->arrays.at(access.array);
    const auto [first, last] = reachOf(*trace, access, lane);
    const int itsLine = trace->lines.at(access.line).line;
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
    m_verdict->setText(m_trace ? "This thread reads and writes nothing." : "Following this thread…");
    return m_picture->display({}, {}, 0);
  }
  const WarpAccess& access = m_trace->accesses.at(m_accesses->currentData().value<size_t>());
  const LoggedArray& array = m_trace->arrays.at(access.array);
  m_accesses->setToolTip(m_trace->hasEveryAccess
                             ? "The chosen thread's loads and stores, in order"
                             : "The chosen thread's loads and stores, without a long loop's later rounds");
  m_verdict->setText(QString("Warp %1: %2").arg(m_query.thread / warpSize).arg(qt(describeAccess(access, array))));
  m_picture->display(access, array, m_query.thread % warpSize);
}

std::vector<int64_t> elementsOfThread(const AccessLog& trace, const AccessQuery& query, bool writes) {
  const size_t lane = query.thread % warpSize;
  std::set<int64_t> elements;
  for (const WarpAccess& access : trace.accesses) {
    if (!access.isActive(lane) || access.writes != writes || trace.arrays.at(access.array).name != query.array)
      continue;
    for (auto [element, last] = reachOf(trace, access, lane); element <= last; ++element) elements.insert(element);
  }
  return {elements.begin(), elements.end()};
}

}  // namespace launchlab
