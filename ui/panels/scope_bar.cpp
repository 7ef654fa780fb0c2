#include "ui/panels/scope_bar.h"

#include "core/report/verdict.h"
#include "ui/text.h"
#include "ui/widgets/layouts.h"

namespace launchlab {

ScopeBar::ScopeBar(const Subject& subject)
    : m_subject(subject),
      m_back(named("Back to the whole program",
                   makeButton("◀ Back to the whole program", {}, [this] { m_subject.programs.showWhole(); }))),
      m_draft(makeButton("Use it alone", "From now on, Run runs the launches in the controls, and no host code",
                         [this] { m_subject.programs.showDraft(); })) {
  setAutoFillBackground(true);
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  layOut(this, makeColumn({makeRow({{m_words, 1}, m_draft}), m_back}, 4), {8, 4, 6, 4});
  hide();
  connect(&subject.verdict, &CurrentVerdict::changed, this, &ScopeBar::refresh);
}

QString ScopeBar::words() const {
  if (const ChosenLaunch* launch = m_subject.launches.chosen()) {
    const std::string place = report::placeOf({.file = launch->place.file, .line = launch->place.line});
    return QString("Launch %1 of %2%3, with its real data. Run and Sweep use it alone.")
        .arg(launch->index + 1)
        .arg(launch->launchesOfRun)
        .arg(launch->place.line != 0 ? " at " + qt(place) : "");
  }
  if (m_subject.programs.lacksDraft())
    return "No launch could be read from the source. Run the program, and click one in its list of steps.";
  const bool isDraft = !m_subject.documents.current()->draftedFrom().empty();
  const QString what = isDraft ? "A draft, read from the source." : "The program's saved experiment.";
  return m_subject.programs.scope() == Programs::Scope::Whole ? what : what + " Run uses it alone, and no host code.";
}

void ScopeBar::refresh() {
  const Programs::Scope scope = m_subject.programs.scope();
  setVisible(scope != Programs::Scope::Experiment);
  if (isHidden()) return;
  const bool isWhole = scope == Programs::Scope::Whole;
  setBackgroundRole(isWhole ? QPalette::Window : QPalette::Highlight);
  m_words->setForegroundRole(isWhole ? QPalette::PlaceholderText : QPalette::HighlightedText);
  m_words->setText(words());
  m_back->setVisible(!isWhole);
  m_draft->setVisible(isWhole && !m_subject.programs.lacksDraft());
}

}  // namespace launchlab
