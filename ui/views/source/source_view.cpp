#include "ui/views/source/source_view.h"

#include <QRegularExpression>

#include "ui/text.h"
#include "ui/views/source/find_field.h"

namespace launchlab {

SourceView::SourceView(const Subject& subject, const Runs& runs, FileActions& files, Shape shape)
    : View(subject), m_runs(runs), m_shape(shape), m_marks(subject, runs) {
  doWithoutDraft();
  addControls(files);
  connect(m_pane, &CodePane::edited, this, [this] {
    m_chosenByUser = true;
    m_couldRedo = false;
    m_documents.type(m_page, m_pane->bytes());
  });
  connect(m_pane, &CodePane::cursorMoved, this, [this] {
    updateStatus();
    if (m_pane->hasFocus()) m_selection.chooseLine({m_page, m_pane->cursorLine()});
  });
  connect(&m_selection, &Selection::pointed, this, &SourceView::followSpot);
  connect(&m_pane->margin(), &CodeMargin::noteClicked, this,
          [this](int note) { m_selection.chooseFinding(m_shownMarks.findings.at(note), "Memory"); });
  redrawOn(m_verdict, &CurrentVerdict::changed);
  redrawOn(m_selection, &Selection::launchChosen);
  connect(&m_check, &LiveCheck::checked, this, &SourceView::followDocument);
  connect(&m_selection, &Selection::findingChosen, this, &SourceView::follow);
}

void SourceView::addControls(FileActions& files) {
  QLayout* top = makeRow({{m_chooser, 3}, {new FindField(*m_pane), 2}, m_save, m_revert});
  // Whatever comes and goes is under the code, which therefore never moves.
  QWidget* above = layOut(new QWidget, top);
  QWidget* below = layOut(new QWidget, makeRow({{m_status, 1}, m_count}));
  addCells(content(), {above, {m_pane, 1}, below});
  if (m_shape == Shape::Beside) {
    above->hide();
    below->hide();
    m_pane->keepToTheCode();
    layout()->setContentsMargins({});
    m_pane->focusProxy()->setAccessibleName("Code beside the view");
  }

  connect(m_chooser, &QComboBox::activated, this, [this] {
    m_chosenByUser = true;
    m_page = m_chooser->currentData().toByteArray().toStdString();
    redrawNow();
  });
  connect(m_count, &QPushButton::clicked, this, &SourceView::countCost);
  connect(m_save, &QPushButton::clicked, this, [&files] { files.save(); });
  connect(m_revert, &QPushButton::clicked, this, [&files] { files.revert(); });
}

std::vector<SourceView::Page> SourceView::pages() const {
  const Document& document = *m_documents.current();
  std::vector<Page> all;
  for (const std::string& path : document.paths())
    all.push_back(
        {path, document.editedFile(path).text, path == document.file().path ? Language::Toml : Language::Cuda, true});
  const auto& program = m_check.program();
  const std::string_view absent = m_check.isCompiling() ? "Compiling…" : "Nothing has been compiled.";
  all.push_back({"PTX", program && !program->ptx.empty() ? std::string_view(program->ptx) : absent, Language::Cuda});
  all.push_back({"Compiler log", program ? std::string_view(program->log) : absent});
  const RunRecord* run = m_runs.latest();
  const bool printed = run != nullptr && !run->result.execution.printed.empty();
  all.push_back({"printf output", printed ? std::string_view(run->result.execution.printed)
                                          : "What kernels print during a run appears here."});
  return all;
}

int SourceView::lineOfKernel(const Page& page) const {
  if (m_selection.launch() == nullptr) return 0;
  const QString name = qt(m_selection.launch()->kernel).section('<', 0, 0).section("::", -1);
  const QString text = qt(std::string(page.text));
  const qsizetype at =
      text.indexOf(QRegularExpression(R"(__global__[^;{]*\b)" + QRegularExpression::escape(name) + R"(\s*\()"));
  return at < 0 ? 0 : static_cast<int>(text.left(at).count('\n')) + 1;
}

bool SourceView::showPage(const Page& page) {
  m_page = page.key;
  m_pane->veilComments(m_verdict.hidesDiagnosis());
  return m_pane->display(qt(m_document->file().path) + '\n' + qt(page.key), std::string(page.text), page.language,
                         page.isFile);
}

void SourceView::followDocument() {
  m_marks.followCompiler();
  if (std::exchange(m_document, m_documents.current()) != m_documents.current()) {
    m_chosenByUser = m_couldRedo = false;
    m_lineWanted = 0;
    m_page.clear();
    return catchUp();
  }
  const bool canRedo = m_documents.current()->history().canRedo();
  const bool travelled = std::exchange(m_couldRedo, canRedo) || canRedo;
  if (!isVisible()) return;
  for (const Page& page : pages()) {
    if (page.key != m_page || !page.isFile || page.text == m_pane->bytes()) continue;
    showPage(page);
    if (travelled) m_pane->goToChange();
  }
}

void SourceView::follow(const Finding& finding, const QString& view) {
  if (!finding.line) return;
  m_chosenByUser = true;
  m_page = canonicalName(finding.file);
  m_lineWanted = *finding.line;
  m_focusWanted = view == "Source" && m_shape == Shape::Whole;
  redrawNow();
}

void SourceView::followSpot() {
  const Spot& spot = m_selection.spot();
  const Document* document = m_documents.current();
  // The line being typed stays in view.
  m_seeksSpot =
      spot.line != 0 && document != nullptr && (spot.isChosen || (m_shape == Shape::Beside && !m_pane->hasFocus()));
  const std::string page = !m_seeksSpot        ? m_page
                           : spot.file.empty() ? document->paths().front()
                                               : canonicalName(spot.file);
  m_chosenByUser = m_chosenByUser || m_seeksSpot;
  if (std::exchange(m_page, page) != page || !isVisible()) return redrawNow();
  lightSpot(std::exchange(m_seeksSpot, false));
}

void SourceView::lightSpot(bool scrolls) {
  const Spot& spot = m_selection.spot();
  const bool isHere = spot.line != 0 && m_document != nullptr && !m_verdict.hidesDiagnosis() &&
                      m_page == (spot.file.empty() ? m_document->paths().front() : canonicalName(spot.file));
  m_pane->pointAt(isHere ? spot.line : 0, scrolls);
}

void SourceView::countCost() {
  m_marks.count([this] { redrawSoon(); });
  updateStatus();
}

void SourceView::listPages(const std::vector<Page>& all, const std::vector<FileMarks>& marks, size_t shown) {
  while (m_chooser->count() > std::ssize(all)) m_chooser->removeItem(0);
  for (int row = 0; row < std::ssize(all); ++row) {
    const Page& page = all[row];
    if (row == m_chooser->count()) m_chooser->addItem({});
    const bool edited = page.isFile && m_document->editedFile(page.key).isModified();
    m_chooser->setItemText(row, qt(std::filesystem::path(page.key).filename()) + (edited ? " (edited)" : ""));
    m_chooser->setItemData(row, QByteArray::fromStdString(page.key));
    m_chooser->setItemData(row, page.isFile ? plainToolTip(qt(page.key)) : QString(), Qt::ToolTipRole);
    m_chooser->setItemIcon(row, marks[row].notes.isEmpty() ? QIcon() : markIcon(marks[row].notes[0].mark));
  }
  m_chooser->setCurrentIndex(static_cast<int>(shown));
}

void SourceView::updateStatus() {
  if (m_document == nullptr) return;
  const RunRecord* counted = m_marks.countedRun();
  const bool stale = counted != nullptr && m_check.isStale(*counted);
  const bool counting = m_marks.isCounting();
  QStringList sentences;
  if (m_document->isSample() && m_document->isModified()) sentences << "You are editing a copy of the sample.";
  QString cost = m_marks.countingProblem();
  if (cost.isEmpty() && !m_shownMarks.bars.isEmpty())
    cost = stale ? "The costs are stale."
                 : "Bars: share of simulated instructions. U: uncoalesced. B: bank conflicts. I: idle lanes.";
  for (const LineBar& bar : m_shownMarks.bars)
    if (bar.line == m_pane->cursorLine() && !bar.flags.isEmpty() && !stale && m_pane->hasFocus())
      cost = bar.text.section('\n', 1).replace('\n', ' ');
  sentences << (counting ? "Counting on the simulator…" : cost);
  m_status->setText(sentences.join(' ').trimmed());
  m_count->setVisible((counted == nullptr || stale) && !m_verdict.hidesDiagnosis() && !m_programs.lacksDraft());
  m_count->setEnabled(!counting && m_check.prediction().status == engine::Status::Ok);
  m_save->setToolTip(m_document->isSample() ? "Put your copy of the sample in a folder of your own"
                                            : "Write every changed file (Ctrl+S)");
  const bool savesDraft = !m_document->draftedFrom().empty() && m_programs.savesExperiment();
  m_save->setEnabled(m_document->isModified() || savesDraft);
  m_revert->setEnabled(m_document->isModified() || m_document->file().text != m_document->saved().text);
}

QString SourceView::redraw() {
  m_document = m_documents.current();
  std::vector<Page> all = pages();
  if (std::erase_if(all, [](const Page& page) { return page.isFile && cuda::isCubin(page.key); }) != 0)
    setStaleNotice("The kernel is machine code. It has no source to show, and only a GPU can run it.");
  std::vector<FileMarks> marks;
  marks.reserve(all.size());
  for (const Page& page : all) marks.push_back(page.isFile ? m_marks.of(page.key) : FileMarks{});

  const bool leads = m_page.empty() || (!m_chosenByUser && !m_pane->hasFocus());
  size_t shown = 0;
  for (size_t i = all.size(); i-- > 0;)
    if (leads ? !marks[i].notes.isEmpty() : all[i].key == m_page) shown = i;
  if (all[shown].key != m_page) m_lineWanted = 0;  // the finding is in a file that is not the user's
  listPages(all, marks, shown);

  const bool known = showPage(all[shown]);
  m_shownMarks = std::move(marks[shown]);
  const QList<LineNote>& notes = m_shownMarks.notes;
  if (m_lineWanted == 0 && (!known || (leads && !notes.isEmpty() && notes != m_pane->notes())))
    m_lineWanted = notes.isEmpty() ? lineOfKernel(all[shown]) : notes[0].line;
  m_pane->annotate(notes, m_shape == Shape::Whole ? m_shownMarks.bars : QList<LineBar>{});
  if (const int line = std::exchange(m_lineWanted, 0); line != 0) m_pane->goTo(line);
  lightSpot(std::exchange(m_seeksSpot, false));
  setWindowTitle(m_chooser->currentText());
  if (std::exchange(m_focusWanted, false)) m_pane->setFocus();
  updateStatus();
  return {};
}

}  // namespace launchlab
