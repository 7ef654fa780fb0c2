#include "ui/widgets/drawing.h"

#include <QFontMetricsF>
#include <QPainter>
#include <algorithm>
#include <cmath>

namespace launchlab {

Drawing::Drawing(const QFont& font, QSizeF room)
    : m_font(font), m_room(room), m_line(std::ceil(QFontMetricsF(font).height())), m_colors(colors()) {}

Ink Drawing::heading(Mark mark) const {
  return mark == Mark::None ? Ink{m_colors.text, true} : Ink{m_colors.of(mark), true, 1.2};
}

QFont Drawing::fontOf(const Ink& ink) const {
  QFont font = m_font;
  font.setBold(ink.bold);
  font.setPointSizeF(font.pointSizeF() * ink.scale);
  return font;
}

double Drawing::widthOf(const QString& text, const Ink& ink) const {
  return std::ceil(QFontMetricsF(fontOf(ink)).horizontalAdvance(text));
}

int Drawing::wrappingOf(const QString& text, const Ink& ink, double width) const {
  const QRectF needed = QFontMetricsF(fontOf(ink)).boundingRect(QRectF(0, 0, width, 0), Qt::TextWordWrap, text);
  return needed.width() > width ? Qt::TextWrapAnywhere : Qt::TextWordWrap;
}

double Drawing::heightOf(const QString& text, const Ink& ink, double width) const {
  if (text.isEmpty()) return 0;
  return std::ceil(
      QFontMetricsF(fontOf(ink)).boundingRect(QRectF(0, 0, width, 0), wrappingOf(text, ink, width), text).height());
}

QString Drawing::shortened(const QString& text, const Ink& ink, double width) const {
  return widthOf(text, ink) <= width ? text : QFontMetricsF(fontOf(ink)).elidedText(text, Qt::ElideMiddle, width - 1);
}

void Drawing::fill(const QRectF& area, const QColor& color) {
  if (!area.isEmpty()) m_boxes.push_back({area, color, Qt::NoPen});
}

void Drawing::hatch(const QRectF& area, const QColor& color) {
  fill(area, blend(color, m_colors.base, 0.85));
  if (!area.isEmpty())
    m_boxes.push_back({area, QBrush(blend(color, m_colors.base, 0.35), Qt::BDiagPattern), Qt::NoPen});
}

void Drawing::outline(const QRectF& area, const QPen& pen) { m_boxes.push_back({area, Qt::NoBrush, pen}); }

void Drawing::stroke(const QLineF& line, const QPen& pen) {
  m_strokes.push_back({line, pen});
  if (pen.capStyle() == Qt::SquareCap) m_strokes.back().pen.setCapStyle(Qt::FlatCap);
}

void Drawing::arrow(const QLineF& line, const QColor& color) {
  const QPen pen(color, m_line / 7, Qt::SolidLine, Qt::RoundCap);
  stroke(line, pen);
  for (const double turn : {145, -145})
    stroke(QLineF::fromPolar(m_line * 0.35, line.angle() + turn).translated(line.p2()), pen);
}

double Drawing::write(QPointF at, double width, const QString& text, const Ink& ink, int alignment) {
  const QRectF area(at, QSizeF(width, heightOf(text, ink, width)));
  if (!text.isEmpty()) m_words.push_back({area, text, ink, alignment | wrappingOf(text, ink, width)});
  return area.bottom();
}

bool Drawing::label(const QRectF& area, const QString& text, const Ink& ink, int alignment) {
  if (area.height() + 1 < m_line * ink.scale || widthOf(text, ink) > area.width()) return false;
  m_words.push_back({area, text, ink, alignment | Qt::AlignVCenter});
  return true;
}

void Drawing::tag(const QRectF& row, double x, const QString& text, const Ink& ink) {
  const QString shown = shortened(text, ink, row.width());
  const double wide = widthOf(shown, ink);
  const double left = std::max(row.left(), std::min(x - (wide / 2), row.right() - wide));
  m_words.push_back({{left, row.top(), wide, row.height()}, shown, ink, Qt::AlignCenter});
}

void Drawing::hover(const QRectF& area, const QString& text) { m_hovers.emplace_back(area, text); }

void Drawing::pointAt(const QRectF& area) {
  if (m_pointedAt.isNull()) m_pointedAt = area;
}

void Drawing::place(const Drawing& part, double top) {
  for (const Box& box : part.m_boxes) m_boxes.push_back({box.area.translated(0, top), box.brush, box.pen});
  for (const Stroke& each : part.m_strokes) m_strokes.push_back({each.line.translated(0, top), each.pen});
  for (const Words& each : part.m_words)
    m_words.push_back({each.area.translated(0, top), each.text, each.ink, each.flags});
  for (const auto& [area, text] : part.m_hovers) hover(area.translated(0, top), text);
  if (!part.m_pointedAt.isNull()) pointAt(part.m_pointedAt.translated(0, top));
}

double Drawing::bottom() const {
  double lowest = 0;
  for (const Box& box : m_boxes) lowest = std::max(lowest, box.area.bottom());
  for (const Stroke& each : m_strokes) lowest = std::max({lowest, each.line.y1(), each.line.y2()});
  for (const Words& each : m_words) lowest = std::max(lowest, each.area.bottom());
  return lowest;
}

QString Drawing::hoverTextAt(QPointF point) const {
  const auto found =
      std::find_if(m_hovers.rbegin(), m_hovers.rend(), [&](const auto& each) { return each.first.contains(point); });
  return found != m_hovers.rend() ? found->second : QString();
}

QString Drawing::description() const {
  QStringList lines;
  // A lone number labels a cell, and means nothing when read out.
  for (const Words& each : m_words)
    if (std::any_of(each.text.begin(), each.text.end(), [](QChar letter) { return letter.isLetter(); }))
      lines << each.text;
  return lines.join('\n');
}

void Drawing::paint(QPainter& painter) const {
  for (const Box& box : m_boxes) {
    painter.setPen(box.pen);
    painter.setBrush(box.brush);
    // Rounding the corners, rather than the size, leaves no seams between neighbours.
    const QPoint corner = box.area.topLeft().toPoint();
    const QPoint size = box.area.bottomRight().toPoint() - corner;
    painter.drawRect(corner.x(), corner.y(), size.x(), size.y());
  }
  for (const Stroke& each : m_strokes) {
    painter.setRenderHint(QPainter::Antialiasing, each.pen.capStyle() == Qt::RoundCap);
    painter.setPen(each.pen);
    painter.drawLine(each.line.toLine());
  }
  for (const Words& each : m_words) {
    painter.setFont(fontOf(each.ink));
    painter.setPen(each.ink.color);
    painter.drawText(each.area, each.flags | Qt::TextDontClip, each.text);
  }
}

}  // namespace launchlab
