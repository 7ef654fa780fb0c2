#include "ui/panels/library_panel.h"

#include <QFileInfo>
#include <QTreeWidget>

#include "core/experiment/sample_index.h"
#include "core/program/watch/recorded_experiment.h"
#include "ui/text.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/events.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

namespace launchlab {
namespace {

constexpr int pathRole = Qt::UserRole;
constexpr int worksRole = Qt::UserRole + 1;
constexpr int labelRole = Qt::UserRole + 2;
constexpr int summaryRole = Qt::UserRole + 3;
constexpr int mostUserFiles = 12;

}  // namespace

LibraryPanel::LibraryPanel(const Documents& documents, const CurrentVerdict& verdict)
    : QSplitter(Qt::Vertical),
      m_documents(documents),
      m_verdict(verdict),
      m_tree(named("Experiments", new QTreeWidget)) {
  m_tree->setHeaderHidden(true);
  m_tree->setExpandsOnDoubleClick(false);
  for (const experiment::Sample& sample : experiment::builtInSamples()) {
    auto* group = new QTreeWidgetItem(m_tree, {qt(sample.title)});
    group->setData(0, summaryRole, plainToolTip(qt(sample.summary)));
    for (const experiment::Scenario& scenario : sample.scenarios) {
      auto* item = new QTreeWidgetItem(group);
      item->setData(0, labelRole, qt(scenario.label));
      item->setData(0, pathRole, qt(scenario.path));
      item->setData(0, worksRole, scenario.finding.empty());
    }
  }
  m_userFiles = new QTreeWidgetItem(m_tree, {"Your files"});
  new QTreeWidgetItem(m_userFiles, {"Open…"});
  drawMarks();
  QPushButton* open = makeButton(
      "Open your code…", "A .cu or .ptx file as it is, or an experiment. You can also drop one on the window (Ctrl+O)",
      [this] { emit chosen({}); });
  addWidget(layOut(new QWidget, makeColumn({open, m_tree}, 3)));

  connect(m_tree, &QTreeWidget::itemClicked, this, &LibraryPanel::choose);
  connect(m_tree, &QTreeWidget::itemActivated, this, &LibraryPanel::choose);
  connect(&m_documents, &Documents::opened, this, &LibraryPanel::followDocument);
  // A draft is listed by its program, and by its own file once it is saved.
  connect(&m_documents, &Documents::changed, this, [this] {
    if (qt(m_documents.current()->origin()) != m_followed) followDocument();
  });
  connect(&m_verdict, &CurrentVerdict::diagnosisSwitched, this, &LibraryPanel::drawMarks);
  onEvent(this, QEvent::PaletteChange, [this] { drawMarks(); });
}

void LibraryPanel::addStory(QWidget* story) {
  addWidget(story);
  setSizes({260, 390});
}

QStringList LibraryPanel::userFiles() const {
  QStringList paths;
  for (int i = 0; i + 1 < m_userFiles->childCount(); ++i) paths << m_userFiles->child(i)->data(0, pathRole).toString();
  return paths;
}

void LibraryPanel::addUserFile(const QString& path) {
  if (userFiles().contains(path)) return;
  if (m_userFiles->childCount() > mostUserFiles) delete m_userFiles->takeChild(0);
  auto* item = new QTreeWidgetItem(QStringList{QFileInfo(path).fileName()});
  item->setData(0, pathRole, path);
  item->setToolTip(0, plainToolTip(path));
  m_userFiles->insertChild(m_userFiles->childCount() - 1, item);
}

void LibraryPanel::choose(QTreeWidgetItem* item) {
  if (item == m_userFiles)
    item->setExpanded(!item->isExpanded());
  else
    emit chosen((item->parent() != nullptr ? item : item->child(0))->data(0, pathRole).toString());
}

void LibraryPanel::followDocument() {
  const QString path = m_followed = qt(m_documents.current()->origin());
  if (!m_documents.current()->isSample() && QFileInfo::exists(path) &&
      !program::isRecordedExperiment(path.toStdString()))
    addUserFile(path);
  m_tree->setCurrentItem(nullptr);  // an error's sample is not in the list
  for (QTreeWidgetItemIterator item(m_tree); *item != nullptr; ++item) {
    if ((*item)->data(0, pathRole) != path) continue;
    if (!(*item)->parent()->isExpanded()) m_tree->collapseAll();
    m_tree->setCurrentItem(*item);
    (*item)->parent()->setExpanded(true);
  }
}

void LibraryPanel::drawMarks() {
  const bool hidden = m_verdict.hidesDiagnosis();
  for (int sample = 0; m_tree->topLevelItem(sample) != m_userFiles; ++sample) {
    QTreeWidgetItem* group = m_tree->topLevelItem(sample);
    group->setToolTip(0, hidden ? "" : group->data(0, summaryRole).toString());
    for (int i = 0; i < group->childCount(); ++i) {
      QTreeWidgetItem* item = group->child(i);
      const Mark mark = item->data(0, worksRole).toBool() ? Mark::Good : Mark::Bad;
      item->setIcon(0, markIcon(hidden ? Mark::None : mark));
      item->setText(0, hidden ? QString("Scenario %1").arg(i + 1) : item->data(0, labelRole).toString());
    }
  }
}

}  // namespace launchlab
