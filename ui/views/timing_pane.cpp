#include "ui/views/timing_pane.h"

#include <QBoxLayout>

#include "ui/widgets/labels.h"

namespace launchlab {

TimingPane::TimingPane()
    : m_top(new QHBoxLayout),
      m_controls(new QHBoxLayout(new QWidget)),
      m_body(new QVBoxLayout(new QWidget)),
      m_footer(new QHBoxLayout),
      m_hint(makeLabel({}, LabelStyle::Muted)) {
  m_hint->setAccessibleName("Hint");
  m_hint->setAlignment(Qt::AlignCenter);
  m_hint->setMargin(40);
  m_controls->setContentsMargins({});
  m_body->setContentsMargins({});
  m_top->addWidget(m_controls->parentWidget(), 1);
  m_top->addStretch();
  auto* column = new QVBoxLayout(this);
  column->setContentsMargins({});
  column->setSpacing(4);
  column->addLayout(m_top);
  column->addWidget(m_body->parentWidget(), 1);
  column->addWidget(m_hint, 1);
  column->addLayout(m_footer);
}

void TimingPane::takeSwitch(QWidget* control) { m_top->insertWidget(0, control); }

QString TimingPane::refresh() {
  m_staleNotice.clear();
  const QString hint = redraw();
  m_hint->setText(hint);
  m_hint->setVisible(!hint.isEmpty());
  m_controls->parentWidget()->setVisible(hint.isEmpty());
  m_body->parentWidget()->setVisible(hint.isEmpty());
  return m_staleNotice;
}

}  // namespace launchlab
