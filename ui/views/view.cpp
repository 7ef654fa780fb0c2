#include "ui/views/view.h"

#include <QVBoxLayout>

#include "ui/widgets/labels.h"

namespace launchlab {

View::View(Workbench& bench)
    : m_bench(bench),
      m_content(new QVBoxLayout(new QWidget)),
      m_stale(makeLabel()),
      m_hint(makeLabel({}, LabelStyle::Muted)) {
  setAutoFillBackground(true);
  setBackgroundRole(QPalette::Base);
  m_stale->setAccessibleName("Stale");
  m_stale->setAutoFillBackground(true);
  m_stale->setBackgroundRole(QPalette::Highlight);
  m_stale->setMargin(3);
  m_hint->setAccessibleName("Hint");
  m_hint->setAlignment(Qt::AlignCenter);
  m_hint->setMargin(40);
  m_content->setContentsMargins({});
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins(6, 6, 6, 4);
  column->addWidget(m_stale);
  column->addWidget(m_content->parentWidget(), 1);
  column->addWidget(m_hint, 1);

  m_timer.setSingleShot(true);
  m_timer.setInterval(40);
  connect(&m_timer, &QTimer::timeout, this, &View::catchUp);
  connect(&bench, &Workbench::changed, this, &View::redrawSoon);
  connect(&bench, &Workbench::runFinished, this, &View::catchUp);
  connect(&bench, &Workbench::diagnosisSwitched, this, &View::catchUp);
}

void View::redrawSoon() {
  m_outOfDate = true;
  if (isVisible() && !m_timer.isActive()) m_timer.start();
}

void View::catchUp() {
  if (!m_outOfDate || !isVisible()) return;
  m_outOfDate = false;
  markStale(false);
  QString hint = "This view would give the cause away.\nPress Reveal when the class has guessed.";
  if (!m_telling || !m_bench.diagnosisHidden())
    hint = m_bench.document() != nullptr ? redraw() : "Choose a sample on the left.";
  m_hint->setText(hint);
  m_hint->setVisible(!hint.isEmpty());
  m_content->parentWidget()->setVisible(hint.isEmpty());
}

void View::markStale(bool stale) { setStaleNotice(stale ? staleRunNotice : ""); }

void View::setStaleNotice(const QString& notice) {
  m_stale->setText(notice);
  m_stale->setVisible(!notice.isEmpty());
}

void View::showEvent(QShowEvent* /*event*/) { catchUp(); }

}  // namespace launchlab
