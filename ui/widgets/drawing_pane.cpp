#include "ui/widgets/drawing_pane.h"

#include <QPainter>
#include <QScrollBar>

#include "ui/widgets/events.h"

namespace launchlab {
namespace {

/// Leaves room for the thick lines at a drawing's edges.
constexpr int margin = 3;

}  // namespace

DrawingPane::DrawingPane(const QString& name) {
  setAccessibleName(name);
  setFrameShape(QFrame::NoFrame);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  onEvent(this, QEvent::FontChange, [this] { compose(); });
  showTips(viewport(), [this](QPoint point) {
    return m_drawing.hoverTextAt(point - QPoint(margin, margin - verticalScrollBar()->value()));
  });
}

void DrawingPane::display(Artist artist) {
  m_artist = std::move(artist);
  compose();
}

void DrawingPane::compose() {
  if (!m_artist) return;
  const QRectF pointedAtBefore = m_drawing.pointedAt();
  const int high = height() - (2 * margin);
  // The pane's own size is used, not the viewport's, so that the scroll bar's coming cannot undo the need for it.
  for (const int bar : {0, verticalScrollBar()->sizeHint().width()}) {
    m_drawing = Drawing(font(), QSizeF(std::max(width() - (2 * margin) - bar, 120), high));
    m_artist(m_drawing);
    if (m_drawing.bottom() <= high + 1) break;
  }
  QScrollBar* bar = verticalScrollBar();
  const int hidden = static_cast<int>(m_drawing.bottom()) - high;
  const int mostBefore = bar->maximum();
  bar->setRange(0, hidden > 1 ? hidden : 0);
  bar->setPageStep(high);
  bar->setSingleStep(static_cast<int>(m_drawing.line()));
  if (const QRectF& cause = m_drawing.pointedAt();
      !cause.isNull() && (cause != pointedAtBefore || bar->maximum() != mostBefore))
    bar->setValue(static_cast<int>(std::min(cause.top(), cause.bottom() - high)));
  setAccessibleDescription(m_drawing.description());
  viewport()->update();
}

void DrawingPane::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(viewport());
  painter.translate(margin, margin - verticalScrollBar()->value());
  m_drawing.paint(painter);
}

void DrawingPane::resizeEvent(QResizeEvent* /*event*/) { compose(); }

}  // namespace launchlab
