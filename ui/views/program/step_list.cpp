#include "ui/views/program/step_list.h"

#include <QHeaderView>
#include <QKeyEvent>
#include <QScrollBar>

#include "core/base/text.h"
#include "core/cuda/launch/cuda_error.h"
#include "core/program/step_findings.h"
#include "core/program/watch/judge_trace.h"
#include "ui/findings.h"
#include "ui/text.h"

namespace launchlab {
namespace {

enum ColumnOfSteps : uint8_t { LineColumn, StepColumn, TimesColumn, OutcomeColumn };

void setAsLink(QTreeWidgetItem& item, int column) {
  QFont font;
  font.setUnderline(true);
  item.setFont(column, font);
  item.setForeground(column, colors().accent);
}

}  // namespace

StepList::StepList(Actions actions) : m_actions(std::move(actions)) {
  setAccessibleName("Steps of the program");
  setHeaderLabels({"Line", "Step (click a launch to experiment with it)", "Times", "Result"});
  setRootIsDecorated(false);
  setUniformRowHeights(true);
  header()->setStretchLastSection(false);
  header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  header()->setSectionResizeMode(StepColumn, QHeaderView::Stretch);
  setTextElideMode(Qt::ElideMiddle);
  connect(this, &QTreeWidget::itemClicked, this, &StepList::follow);
}

void StepList::keyPressEvent(QKeyEvent* event) {
  const bool isEnter = event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter;
  if (isEnter && currentItem() != nullptr) return follow(currentItem(), StepColumn);
  QTreeWidget::keyPressEvent(event);
}

void StepList::follow(const QTreeWidgetItem* item, int column) const {
  const program::Step step = m_run->record.steps.at(indexFromItem(item).row());
  if (step.launch && column != LineColumn) return m_actions.chooseLaunch(*step.launch);
  if (step.place.line != 0) m_actions.showLine(step.place);
}

void StepList::display(std::shared_ptr<const program::ProgramRun> run, std::optional<int> chosenLaunch,
                       bool hidesDiagnosis) {
  if (run == m_run && chosenLaunch == m_chosen && hidesDiagnosis == m_hidesDiagnosis && isDarkTheme() == m_isDark)
    return;
  const bool isNew = std::exchange(m_run, std::move(run)) != m_run;
  m_chosen = chosenLaunch;
  m_hidesDiagnosis = hidesDiagnosis;
  m_isDark = isDarkTheme();
  const int scrolled = verticalScrollBar()->value();
  clear();
  if (!m_run) return;
  const std::vector<program::Step>& steps = m_run->record.steps;
  QList<QTreeWidgetItem*> items;
  const std::vector<const Finding*> findings =
      hidesDiagnosis ? std::vector<const Finding*>(steps.size()) : program::findingsBySteps(*m_run);
  for (size_t index = 0; index < steps.size(); ++index) items << makeItem(steps[index], findings[index]);
  addTopLevelItems(items);
  doItemsLayout();
  if (!isNew) return verticalScrollBar()->setValue(scrolled);
  auto first = steps.begin() + (std::ranges::find_if(findings, std::identity()) - findings.begin());
  if (first == steps.end()) first = std::ranges::find(steps, program::Step::Kind::Launch, &program::Step::kind);
  if (first != steps.end()) scrollToItem(items[first - steps.begin()], PositionAtCenter);
}

QTreeWidgetItem* StepList::makeItem(const program::Step& step, const Finding* finding) const {
  const std::vector<std::string>& files = m_run->build.userFiles;
  const bool isElsewhere = !files.empty() && canonicalName(step.place.file) != canonicalName(files.front());
  QString line = step.place.line != 0 ? QString::number(step.place.line) : "";
  if (isElsewhere && !line.isEmpty()) line.prepend(qt(std::filesystem::path(step.place.file).filename()) + ":");
  auto* item = new QTreeWidgetItem({line, describe(step), commas(step.count), outcomeOf(step, finding)});
  for (const int column : {LineColumn, TimesColumn}) item->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
  item->setToolTip(LineColumn, line.isEmpty() ? "" : "Show this line");
  item->setToolTip(StepColumn, plainToolTip(item->text(StepColumn)));
  item->setToolTip(OutcomeColumn, plainToolTip(qt(step.error)));
  setAsLink(*item, LineColumn);
  if (step.launch) setAsLink(*item, StepColumn);
  for (int column = 0; step.launch && step.launch == m_chosen && column < columnCount(); ++column) {
    item->setBackground(column, palette().highlight());
    item->setForeground(column, palette().highlightedText());
  }
  if (finding != nullptr) item->setToolTip(OutcomeColumn, plainToolTip(qt(finding->message)));
  if (finding != nullptr || !step.error.empty())
    item->setIcon(OutcomeColumn, markIcon(finding != nullptr ? markOf(finding->severity) : Mark::Warning));
  return item;
}

QString StepList::describe(const program::Step& step) const {
  using StepKind = program::Step::Kind;
  const QString stream = step.stream != 0 ? QString(" in stream %1").arg(step.stream) : "";
  if (step.launch) {
    const program::ProgramLaunch& launch = m_run->record.launches.at(*step.launch);
    return qt(launchAsCode(program::shortKernelName(launch.kernel), launch.config)) + stream;
  }
  const char* link = step.kind == StepKind::Upload || step.kind == StepKind::Copy ? "to"
                     : step.kind == StepKind::Download                            ? "from"
                     : step.kind == StepKind::Allocate                            ? "for"
                                                                                  : "of";
  std::string object = step.buffer;
  if (object.empty() && (step.kind == StepKind::Upload || step.kind == StepKind::Download)) object = "the device";
  if (step.bytes != 0)
    object = formatBytes(step.bytes) + (object.empty() ? "" : " " + std::string(link) + " " + object);
  return qt(step.call + (object.empty() ? "" : ": " + object)) + stream;
}

QString StepList::outcomeOf(const program::Step& step, const Finding* finding) const {
  if (!step.error.empty()) return qt(cuda::errorWording(step.error));
  if (finding != nullptr) return qt(nameOf(finding->kind));
  if (!step.launch) return {};
  const program::ProgramLaunch& launch = m_run->record.launches.at(*step.launch);
  if (launch.timing) return qt(formatTime(launch.timing->spread.median));
  return launch.estimate ? qt(formatTime(launch.estimate->microseconds)) + " (estimate)" : "";
}

}  // namespace launchlab
