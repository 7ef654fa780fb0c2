#include "ui/panels/library_panel.h"

#include <QEvent>
#include <QFileInfo>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTreeWidget>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/experiment/sample_index.h"
#include "ui/text.h"
#include "ui/theme.h"

namespace launchlab {
namespace {

constexpr int pathRole = Qt::UserRole;
constexpr int worksRole = Qt::UserRole + 1;
constexpr int mostUserFiles = 12;

/// Markdown's headings are sized for a page, not a narrow pane.
void shrinkHeadings(QTextDocument* document) {
  for (QTextBlock block = document->begin(); block.isValid(); block = block.next()) {
    if (block.blockFormat().headingLevel() == 0) continue;
    QTextCursor cursor(block);
    cursor.movePosition(QTextCursor::EndOfBlock, QTextCursor::KeepAnchor);
    QTextCharFormat bold;
    bold.setFontWeight(QFont::Bold);
    cursor.setCharFormat(bold);
  }
}

}  // namespace

LibraryPanel::LibraryPanel(Workbench& bench)
    : QSplitter(Qt::Vertical), m_bench(bench), m_tree(new QTreeWidget), m_story(new QTextBrowser) {
  m_tree->setAccessibleName("Experiments");
  m_tree->setHeaderHidden(true);
  m_tree->setExpandsOnDoubleClick(false);
  for (const Sample& sample : builtInSamples()) {
    auto* group = new QTreeWidgetItem(m_tree, {qt(sample.title)});
    group->setToolTip(0, plainToolTip(qt(sample.summary)));
    for (const Scenario& scenario : sample.scenarios) {
      auto* item = new QTreeWidgetItem(group, {qt(scenario.label)});
      item->setData(0, pathRole, qt(scenario.path));
      item->setData(0, worksRole, scenario.finding.empty());
    }
  }
  m_userFiles = new QTreeWidgetItem(m_tree, {"Your files"});
  new QTreeWidgetItem(m_userFiles, {"Open…"});
  drawMarks();
  m_story->setAccessibleName("Story");
  m_story->setOpenLinks(false);
  m_story->document()->setIndentWidth(16);
  m_story->document()->setDocumentMargin(8);
  addWidget(m_tree);
  addWidget(m_story);
  setSizes({230, 420});

  connect(m_tree, &QTreeWidget::itemClicked, this, &LibraryPanel::choose);
  connect(m_tree, &QTreeWidget::itemActivated, this, &LibraryPanel::choose);
  connect(&bench, &Workbench::opened, this, &LibraryPanel::followWorkbench);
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

void LibraryPanel::followWorkbench() {
  const QString path = qt(m_bench.document()->file().path);
  if (!m_bench.document()->isSample()) addUserFile(path);
  for (QTreeWidgetItemIterator item(m_tree); *item != nullptr; ++item) {
    if ((*item)->data(0, pathRole) != path) continue;
    if (!(*item)->parent()->isExpanded()) m_tree->collapseAll();
    m_tree->setCurrentItem(*item);
    (*item)->parent()->setExpanded(true);
  }
  showStory();
}

void LibraryPanel::showStory() {
  m_story->clear();
  m_story->setCurrentCharFormat({});
  const std::optional<Experiment>& experiment = m_bench.document()->savedExperiment();
  if (!experiment || experiment->story.empty()) {
    m_story->setPlainText("This experiment has no story. To add one, write story = \"notes.md\" in its file.");
    return;
  }
  try {
    m_story->document()->setMarkdown(
        qt(readFile(experiment->story)),
        QTextDocument::MarkdownFeatures(QTextDocument::MarkdownDialectGitHub) | QTextDocument::MarkdownNoHTML);
    shrinkHeadings(m_story->document());
    m_story->moveCursor(QTextCursor::Start);
  } catch (const InputError& error) {
    m_story->setPlainText(error.what());
  }
}

void LibraryPanel::drawMarks() {
  for (QTreeWidgetItemIterator item(m_tree); *item != nullptr; ++item)
    if (const QVariant works = (*item)->data(0, worksRole); works.isValid())
      (*item)->setIcon(0, markIcon(works.toBool() ? Mark::Good : Mark::Bad));
}

void LibraryPanel::changeEvent(QEvent* event) {
  if (event->type() == QEvent::PaletteChange) drawMarks();
  QSplitter::changeEvent(event);
}

}  // namespace launchlab
