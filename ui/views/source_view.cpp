#include "ui/views/source_view.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QRegularExpression>

#include "ui/panels/readings.h"
#include "ui/text.h"

namespace launchlab {

SourceView::SourceView(Workbench& bench) : View(bench), m_chooser(new QComboBox), m_pane(new CodePane) {
  m_chooser->setAccessibleName("Show");
  m_chooser->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  content()->addWidget(m_chooser, 0, Qt::AlignLeft);
  content()->addWidget(m_pane, 1);
  connect(m_chooser, &QComboBox::activated, this, [this] {
    m_chosenByUser = true;
    redrawSoon();
  });
  connect(&bench, &Workbench::opened, this, [this] { m_chosenByUser = false; });
}

QList<LineNote> SourceView::notesFor(const std::string& file) const {
  QList<LineNote> notes;
  for (const Finding& finding : bench().verdict().findings)
    if (finding.file == file && finding.line)
      notes << LineNote{*finding.line, markOf(finding.severity), qt(finding.message)};
  if (const auto& program = bench().judgement().program)
    for (const Diagnostic& diagnostic : program->diagnostics)
      if (diagnostic.file == file)
        notes << LineNote{diagnostic.line, diagnostic.isError ? Mark::Bad : Mark::Warning, qt(diagnostic.message)};
  return notes;
}

std::vector<SourceView::Page> SourceView::pages() const {
  const Judgement& judgement = bench().judgement();
  const auto nameOfFile = [](const std::filesystem::path& path) { return qt(path.filename()); };
  std::vector<Page> all;
  if (const auto& sources = judgement.sources) {
    all.push_back({nameOfFile(sources->path), sources->text, true, notesFor(sources->path)});
    for (const auto& [path, text] : sources->headers) all.push_back({nameOfFile(path), text, true, notesFor(path)});
  }
  const ExperimentFile& file = bench().document()->file();
  all.push_back({nameOfFile(file.path), file.text});
  const QString complaint = qt(judgement.prediction.message);
  if (const QString prefix = qt(file.path) + ":"; complaint.startsWith(prefix))
    if (const int line = complaint.mid(prefix.size()).section(':', 0, 0).toInt(); line != 0)
      all.back().notes << LineNote{line, Mark::Bad, complaint.section(": ", 1)};

  if (const auto& program = judgement.program) {
    all.push_back({"PTX", program->ptx, true});
    all.push_back({"Compiler log", program->log});
  }
  const RunRecord* run = bench().latestRun();
  const bool printed = run != nullptr && !run->result.execution.printed.empty();
  all.push_back(
      {"printf output", printed ? run->result.execution.printed : "What kernels print during a run appears here."});
  return all;
}

int SourceView::lineOfKernel(const Page& page) const {
  if (bench().launch() == nullptr) return 0;
  const QString name = qt(bench().launch()->kernel).section('<', 0, 0).section("::", -1);
  const QString text = qt(page.text);
  const qsizetype at =
      text.indexOf(QRegularExpression(R"(__global__[^;{]*\b)" + QRegularExpression::escape(name) + R"(\s*\()"));
  return at < 0 ? 0 : static_cast<int>(text.left(at).count('\n')) + 1;
}

QString SourceView::redraw() {
  const std::vector<Page> all = pages();
  int shown = m_chosenByUser ? std::min(m_chooser->currentIndex(), static_cast<int>(all.size()) - 1) : 0;
  m_chooser->clear();
  for (const Page& page : all) {
    if (!m_chosenByUser && all[shown].notes.isEmpty() && !page.notes.isEmpty()) shown = m_chooser->count();
    m_chooser->addItem(page.notes.isEmpty() ? QIcon() : markIcon(page.notes[0].mark), page.name);
  }
  m_chooser->setCurrentIndex(shown);

  const Page& page = all[shown];
  const bool isNews = page.notes != m_pane->notes() || (page.isCode && qt(page.text) != m_pane->text());
  m_pane->display(qt(page.text), page.isCode, page.notes);
  if (isNews) m_pane->scrollTo(page.notes.isEmpty() ? lineOfKernel(page) : page.notes[0].line);
  return {};
}

}  // namespace launchlab
