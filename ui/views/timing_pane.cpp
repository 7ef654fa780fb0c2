#include "ui/views/timing_pane.h"

namespace launchlab {

TimingPane::TimingPane() {
  layOut(this, makeColumn({m_top, {layOut(new QWidget, m_body), 1}, {m_hint, 1}, m_footer}, 4));
}

QString TimingPane::refresh() {
  m_staleNotice.clear();
  const QString hint = redraw();
  setOrHide(m_hint, hint);
  m_controls->parentWidget()->setVisible(hint.isEmpty());
  m_body->parentWidget()->setVisible(hint.isEmpty());
  return m_staleNotice;
}

}  // namespace launchlab
