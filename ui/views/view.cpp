#include "ui/views/view.h"

#include "ui/widgets/events.h"

namespace launchlab {

View::View(const Subject& subject)
    : m_documents(subject.documents),
      m_check(subject.check),
      m_verdict(subject.verdict),
      m_selection(subject.selection),
      m_programs(subject.programs) {
  setAutoFillBackground(true);
  setBackgroundRole(QPalette::Base);
  layOut(this, makeColumn({m_stale, {layOut(new QWidget, m_content), 1}, {m_hint, 1}}), {6, 6, 6, 4});
  connect(&m_verdict, &CurrentVerdict::diagnosisSwitched, this, &View::redrawNow);
  onRestyle(this, [this] { redrawSoon(); });
}

void View::redrawSoon() {
  m_outOfDate = true;
  if (isVisible()) m_timer.startUnlessActive();
}

void View::redrawNow() {
  m_outOfDate = true;
  catchUp();
}

void View::catchUp() {
  if (!m_outOfDate || !isVisible()) return;
  m_outOfDate = false;
  setStaleNotice({});
  QString hint = "This view would give the cause away.\nPress Reveal when the class has guessed.";
  if (m_needsDraft && m_programs.lacksDraft())
    hint = chooseLaunchHint;
  else if (!m_telling || !m_verdict.hidesDiagnosis())
    hint = m_documents.current() != nullptr ? redraw() : "Choose a sample on the left.";
  setOrHide(m_hint, hint);
  m_content->parentWidget()->setVisible(hint.isEmpty());
}

void View::showEvent(QShowEvent* /*event*/) { catchUp(); }

}  // namespace launchlab
