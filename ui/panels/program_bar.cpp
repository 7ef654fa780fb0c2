#include "ui/panels/program_bar.h"

#include <QClipboard>
#include <QGuiApplication>

#include "core/report/verdict.h"
#include "ui/findings.h"
#include "ui/text.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/events.h"

namespace launchlab {
namespace {

QString nameOfPlace(const engine::SourceLine& place) {
  return place.line != 0 ? qt(report::placeOf({.file = place.file, .line = place.line})) : "its source";
}

}  // namespace

ProgramBar::ProgramBar(Workbench& bench) : m_bench(bench) {
  setAutoFillBackground(true);
  setBackgroundRole(QPalette::Highlight);
  layOut(this, makeRow({m_mark, {m_words, 1}, m_buttons}, 6), {8, 4, 6, 4});
  hide();
  connect(&bench.verdict, &CurrentVerdict::changed, this, &ProgramBar::refresh);
  connect(&bench.editor, &SourceEditor::changed, this, &ProgramBar::refresh);
  onRestyle(this, [this] { refresh(); });
}

void ProgramBar::say(Mark mark, const QString& sentences) {
  showMark(m_mark, mark);
  setProse(*m_words, sentences);
  show();
}

void ProgramBar::offer(const QString& text, const QString& tip, const std::function<void()>& action) {
  m_buttons->addWidget(makeButton(text, plainToolTip(tip), action));
}

void ProgramBar::ask(const QString& problem) {
  say(Mark::Warning, "Nothing has run: this machine cannot confine a program. " + problem +
                         " Unconfined, it can read, change and send anything that you can. Do you trust it?");
  offer("Run it unconfined", "For this program, until the window closes", [this] { m_bench.programRuns.answer(true); });
  offer("Run no host code", "Run only the launches that were read from its source",
        [this] { m_bench.programRuns.answer(false); });
}

void ProgramBar::sayUnfixed(const Agreement& agreement) {
  const program::SourceChange& change = agreement.change;
  say(Mark::Warning, ("The program is still unfixed: " + nameOfPlace(agreement.place) +
                      " does not have the launch in the controls. " + qt(change.refusal))
                         .trimmed());
  if (!change.edits.empty())
    return offer("Edit the source", describeEdits(change.edits), [this] { m_bench.editor.editSource(); });
  const QString code = qt(agreement.code);
  offer("Copy this launch", code, [code] { QGuiApplication::clipboard()->setText(code); });
}

void ProgramBar::sayEdited(const Agreement& agreement) {
  const ProgramRuns& runs = m_bench.programRuns;
  if (runs.latest() != nullptr && !runs.haveFilesChanged()) return hide();
  const bool isSaved = m_bench.documents.current()->unsavedSources().empty();
  say(Mark::Info,
      "Edited " + nameOfPlace(agreement.place) + (isSaved ? "." : ", not yet saved.") + " Undo takes it back.");
  m_words->setToolTip(plainToolTip(describeEdits(agreement.change.edits)));
  offerWholeRun();
}

void ProgramBar::offerWholeRun() {
  offer("Run the whole program", "See what the edit does to it", [this] {
    m_bench.programs.showWhole();
    m_bench.run();
  });
}

void ProgramBar::refresh() {
  clearLayout(m_buttons);
  m_words->setToolTip({});
  if (m_bench.programs.setup() == nullptr) return hide();
  if (const std::string problem = m_bench.programRuns.question(); !problem.empty()) return ask(qt(problem));
  const Agreement& agreement = m_bench.editor.agreement();
  if (agreement.kind == Agreement::Kind::OtherLaunch) return sayUnfixed(agreement);
  if (agreement.kind == Agreement::Kind::Edited) return sayEdited(agreement);
  if (m_bench.launches.chosen() != nullptr && m_bench.programRuns.latest() != nullptr &&
      m_bench.programRuns.haveFilesChanged()) {
    say(Mark::Info, "The source has changed since the program ran. Run tries only this launch.");
    return offerWholeRun();
  }
  if (agreement.kind == Agreement::Kind::Agrees || m_bench.programs.scope() != Programs::Scope::Whole ||
      m_bench.documents.current()->draftedFrom().empty())
    return hide();
  say(Mark::Warning, "The program is still unfixed: this change is only in the draft, so make it in the source too.");
  offer("Run the draft", "Its launches alone, with no host code", [this] {
    m_bench.programs.showDraft();
    m_bench.run();
  });
}

}  // namespace launchlab
