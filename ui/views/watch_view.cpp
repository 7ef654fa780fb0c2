#include "ui/views/watch_view.h"

#include <QHeaderView>
#include <QHideEvent>
#include <QScrollArea>
#include <numeric>

#include "core/base/error.h"
#include "core/program/watch/judge_trace.h"
#include "core/program/watch/recorded_experiment.h"
#include "core/report/trace_report.h"
#include "core/report/verdict.h"
#include "ui/findings.h"
#include "ui/text.h"

namespace launchlab {
namespace {

enum Column : uint8_t { Call, Count, Taken, Grid, Block, Occupied, Found };

}  // namespace

WatchView::WatchView(const Subject& subject, Machine& machine, Host host)
    : View(subject), m_machine(machine), m_host(std::move(host)) {
  markTelling();
  m_table->setHeaderLabels({"Kernel or call", "Count", "Time in all", "Grid", "Block", "Occupancy", "Findings"});
  m_table->setRootIsDecorated(false);
  m_table->setUniformRowHeights(true);
  m_table->header()->setStretchLastSection(false);
  m_table->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  m_table->header()->setSectionResizeMode(Call, QHeaderView::Stretch);
  m_table->setTextElideMode(Qt::ElideLeft);  // namespaces come first, and tell least

  auto* details = new QScrollArea;
  scrollOver(details, makeColumn({m_findings, spring()}));
  details->widget()->layout()->setContentsMargins(2, 4, 2, 0);
  details->widget()->setBackgroundRole(QPalette::Base);
  details->setFrameShape(QFrame::NoFrame);
  details->setFocusPolicy(Qt::NoFocus);
  m_halves->addWidget(m_table);
  m_halves->addWidget(details);
  m_halves->setChildrenCollapsible(false);
  addCells(content(), {m_headline, m_summary, {m_halves, 1}});

  connect(m_table, &QTreeWidget::currentItemChanged, this, &WatchView::loadChosenLaunch);
  connect(&m_documents, &Documents::opened, this, &WatchView::followOpening);
}

void WatchView::load(program::Trace trace) {
  m_table->setCurrentItem(nullptr);
  m_table->clear();
  m_rows.clear();
  m_trace = std::move(trace);
  m_result = program::judgeTrace(m_trace);
  m_headline->setText(qt(m_result.message));
  QString summary = qt(report::summaryOf(m_trace));
  for (const std::string& caveat : report::caveatsOf(m_trace)) summary += " " + qt(caveat);
  m_summary->setText(summary);
  listRows();
  const auto firstError = std::ranges::find_if(m_rows, [](const Row& row) { return hasError(row.findings); });
  const int rows = m_table->topLevelItemCount();
  m_table->setCurrentItem(
      m_table->topLevelItem(firstError != m_rows.end() ? static_cast<int>(firstError - m_rows.begin()) : 0));
  if (rows == 0) loadChosenLaunch();
  // A short list leaves its room to the findings.
  const int wanted = (std::min(rows, 7) + 2) * (fontMetrics().height() + 4);
  m_halves->setStretchFactor(0, rows > 7 ? 1 : 0);
  m_halves->setStretchFactor(1, rows > 7 ? 0 : 1);
  m_halves->setSizes({wanted, fontMetrics().height() * 8});
}

void WatchView::listRows() {
  std::vector<bool> isListed(m_trace.launches.size());
  for (size_t index = 0; index < m_trace.incidents.size(); ++index) {
    Row row{index, m_trace.incidents[index].launch,
            withoutRepeats(program::findingsOf(m_trace, m_trace.incidents[index]))};
    if (row.launch) isListed[*row.launch] = true;
    if (const std::optional<int> blamed = row.findings.front().launch) row.launch = *blamed;
    addRow(std::move(row));
  }
  std::vector<Findings> advice(m_trace.launches.size());
  for (const Finding& finding : m_result.findings)
    if (finding.severity == Severity::Advice && finding.launch) advice[*finding.launch].push_back(finding);
  std::vector<size_t> longestFirst(m_trace.launches.size());
  std::iota(longestFirst.begin(), longestFirst.end(), 0);
  std::ranges::stable_sort(longestFirst, std::greater(),
                           [&](size_t index) { return m_trace.launches[index].microsecondsInAll(); });
  for (const size_t index : longestFirst)
    if (!isListed[index]) addRow({std::nullopt, index, std::move(advice[index])});
}

void WatchView::addRow(Row row) {
  auto* item = new QTreeWidgetItem;
  const program::Incident* incident = row.incident ? &m_trace.incidents[*row.incident] : nullptr;
  if (incident != nullptr && !incident->launch) {
    item->setText(Call, qt(incident->call));
  } else {
    const program::TracedLaunch& launch = m_trace.launches[*row.launch];
    item->setText(Call, qt(program::shortKernelName(launch.kernel)));
    item->setToolTip(Call, plainToolTip(qt(launch.kernel)));
    if (launch.timed != 0) item->setText(Taken, qt(formatTime(launch.microsecondsInAll())));
    item->setText(Grid, qt(formatDim(launch.config.grid)));
    item->setText(Block, qt(formatDim(launch.config.block)));
    item->setText(Occupied, launch.error.empty()
                                ? QString("%1%").arg(m_result.launches[*row.launch].occupancy.fraction * 100, 0, 'f', 0)
                                : "refused");
  }
  item->setText(Count, commas(incident != nullptr ? incident->count : m_trace.launches[*row.launch].count));
  if (!row.findings.empty())
    item->setText(Found, qt(nameOf(row.findings[0].kind)) +
                             (row.findings.size() > 1 ? QString(" +%1").arg(row.findings.size() - 1) : ""));
  for (const Column column : {Count, Taken, Grid, Block, Occupied})
    item->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
  m_rows.push_back(std::move(row));
  m_table->addTopLevelItem(item);
}

const WatchView::Row* WatchView::chosenRow() const {
  const int index = m_table->currentIndex().row();
  return index >= 0 ? &m_rows.at(index) : nullptr;
}

void WatchView::loadChosenLaunch() {
  const Row* row = chosenRow();
  QString problem;
  try {
    if (row != nullptr && row->launch) {
      m_host.open(program::experimentOfLaunch(m_trace, *row->launch));
      m_documents.current()->revert();
      if (!m_ownRuntime) m_ownRuntime = m_machine.runtime();
      m_machine.setRuntime(m_trace.runtime());
      m_machine.tryDevice(m_trace.gpus[m_trace.launches[*row->launch].gpu]);
    }
  } catch (const InputError& error) {
    problem = error.what();
  }
  redrawNow();
  setStaleNotice(problem);
  if (isVisible()) m_host.showControls(row != nullptr && row->launch);
}

void WatchView::followOpening() {
  if (program::isRecordedExperiment(m_documents.current()->file().path)) return;
  if (m_ownRuntime) m_machine.setRuntime(*std::exchange(m_ownRuntime, std::nullopt));
  m_table->setCurrentItem(nullptr);
}

QString WatchView::redraw() {
  const std::array icons{markIcon(Mark::Bad), markIcon(Mark::Warning), markIcon(Mark::Good)};
  {
    const QSignalBlocker quiet(m_table->model());  // or each icon would measure the columns again
    for (int index = 0; const Row& row : m_rows) {
      const Severity gravest = row.findings.empty() ? Severity::Advice : row.findings[0].severity;
      m_table->topLevelItem(index++)->setIcon(Call, icons.at(static_cast<size_t>(gravest)));
    }
  }
  m_table->viewport()->update();
  clearLayout(m_findings);
  const Row* row = chosenRow();
  if (row != nullptr && row->incident)
    for (const Finding& finding : row->findings) addFinding(finding);
  if (!m_trace.launches.empty())
    m_findings->addWidget(makeLabel(row != nullptr && row->launch
                                        ? "This launch is in the controls: change it there, or try a fix below."
                                        : "Choose a launch to load it into the controls.",
                                    LabelStyle::Muted));
  if (row != nullptr && row->launch && !row->incident) {
    m_findings->addWidget(makeLabel("To run and tune it here, capture it with its code and data:", LabelStyle::Muted));
    m_findings->addWidget(
        named("Capture command",
              selectable(makeLabel(qt(report::captureCommand(m_trace, m_trace.launches[*row->launch].kernel)),
                                   LabelStyle::Code))));
  }
  return {};
}

void WatchView::addFinding(const Finding& finding) {
  const QString place = finding.line ? qt(report::placeOf(finding)) + ": " : "";
  QBoxLayout* words =
      makeColumn({named("Watched " + qt(nameOf(finding.kind)), selectable(makeLabel(place + qt(finding.message))))}, 2);
  for (const Fix& fix : finding.fixes) {
    if (fix.launch || fix.maxRegisters != 0) continue;  // the verdict offers these as buttons
    words->addWidget(makeLabel("Fix: " + qt(fix.label), LabelStyle::Muted));
    words->addWidget(named("Code: " + qt(fix.label), selectable(makeLabel(qt(fix.code), LabelStyle::Code))));
  }
  m_findings->addLayout(makeRow({{showMark(new QLabel, markOf(finding.severity)), 0, Qt::AlignTop}, {words, 1}}));
}

void WatchView::showEvent(QShowEvent* event) {
  View::showEvent(event);
  m_host.showControls(chosenRow() != nullptr && chosenRow()->launch);
}

void WatchView::hideEvent(QHideEvent* event) {
  // Not when the whole window goes, which may be taking the controls apart.
  if (!event->spontaneous() && isHidden()) m_host.showControls(true);
}

}  // namespace launchlab
