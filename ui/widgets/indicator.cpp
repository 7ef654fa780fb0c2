#include "ui/widgets/indicator.h"

#include <QPainter>

#include "ui/text.h"

namespace launchlab {

Indicator::Indicator(const QString& name) {
  setAccessibleName(name);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
}

void Indicator::setReading(const Reading& reading) {
  if (reading == m_reading) return;
  m_reading = reading;
  setAccessibleDescription(reading.text);
  setToolTip(plainToolTip(reading.detail.isEmpty() ? reading.text : reading.detail));
  update();
}

QSize Indicator::minimumSizeHint() const { return {fontMetrics().height() * 12, fontMetrics().height() * 3 / 2}; }

void Indicator::paintEvent(QPaintEvent* /*event*/) {
  QPainter painter(this);
  const Colors palette = colors();
  const int line = fontMetrics().height();
  markIcon(m_reading.mark).paint(&painter, 0, 0, line, line);
  const QRect words(line + 6, 0, width() - line - 6, line);
  painter.setPen(m_reading.mark == Mark::Bad ? palette.bad : palette.text);
  painter.drawText(words, Qt::AlignVCenter, fontMetrics().elidedText(m_reading.text, Qt::ElideRight, words.width()));
  if (m_reading.limit <= 0) return;

  // Past the limit, the bar shows the whole request and a tick marks how much of it is allowed.
  const QRectF bar(words.left(), line + 2, words.width(), line / 4.0);
  const double whole = std::max(m_reading.value, m_reading.limit);
  const auto upTo = [&](double amount) {
    return QRectF(bar.topLeft(), QSizeF(bar.width() * amount / whole, bar.height()));
  };
  painter.fillRect(bar, palette.line);
  painter.fillRect(upTo(m_reading.value), palette.of(m_reading.mark));
  if (m_reading.value <= m_reading.limit) return;
  painter.fillRect(upTo(m_reading.limit), blend(palette.of(m_reading.mark), palette.base, 0.6));
  painter.fillRect(QRectF(upTo(m_reading.limit).right() - 1, bar.top() - 2, 2, bar.height() + 4), palette.text);
}

}  // namespace launchlab
