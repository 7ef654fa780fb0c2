#include "ui/widgets/ruler.h"

#include <algorithm>

namespace launchlab {

double Ruler::at(double amount) const { return band.left() + (band.width() * std::clamp(amount / most, 0.0, 1.0)); }

QRectF Ruler::span(double from, double to) const {
  return {at(from), band.top(), std::max(at(to) - at(from), 0.0), band.height()};
}

double Ruler::limitAt(double limit, double amount) const {
  constexpr double leastExcess = 8;
  return std::max(band.left(), std::min(at(limit), at(amount) - leastExcess));
}

QRectF Ruler::excess(double limit, double amount) const {
  return {QPointF(limitAt(limit, amount), band.top()), QPointF(at(amount), band.bottom())};
}

void drawLimit(Drawing& drawing, const QRectF& band, double x, const QString& name) {
  const double line = drawing.line();
  drawing.stroke({x, band.top() - (line * 0.2), x, band.bottom() + (line * 0.2)},
                 QPen(drawing.palette().text, line / 5));
  if (!name.isEmpty())
    drawing.tag({band.left(), band.top() - (line * 1.2), band.width(), line}, x, name, drawing.heading());
}

void drawExcess(Drawing& drawing, const QRectF& area, const QString& words) {
  drawing.fill(area, drawing.palette().bad);
  if (!words.isEmpty()) drawing.label(area.adjusted(3, 0, -2, 0), words, {drawing.palette().base, true});
}

double drawLegend(Drawing& drawing, QPointF at, double width, const std::vector<Swatch>& swatches) {
  const double line = drawing.line();
  QPointF next = at;
  for (const Swatch& swatch : swatches) {
    const QString text = drawing.shortened(swatch.text, drawing.plain(), width - line);
    const double wide = drawing.widthOf(text, drawing.plain());
    if (next.x() > at.x() && next.x() + line + wide > at.x() + width) next = {at.x(), next.y() + line};
    const QRectF patch(next.x(), next.y() + (line * 0.15), line * 0.7, line * 0.7);
    if (swatch.hatched)
      drawing.hatch(patch, swatch.color);
    else
      drawing.fill(patch, swatch.color);
    drawing.outline(patch, QPen(drawing.palette().muted));
    drawing.label({next.x() + line, next.y(), wide, line}, text, drawing.plain());
    drawing.hover({next.x(), next.y(), line + wide, line}, swatch.text);
    next.rx() += wide + (line * 1.8);
  }
  return swatches.empty() ? at.y() : next.y() + line;
}

}  // namespace launchlab
