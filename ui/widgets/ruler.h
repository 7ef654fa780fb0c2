#pragma once

#include "ui/widgets/drawing.h"

namespace launchlab {

/// Lays amounts from zero to `most` along a band of a drawing.
struct Ruler {
  QRectF band;
  double most = 1;

  Ruler(const QRectF& area, double largest) : band(area), most(largest > 0 ? largest : 1) {}

  [[nodiscard]] double at(double amount) const;
  [[nodiscard]] QRectF span(double from, double to) const;
  /// Where a limit that `amount` passes is drawn: early enough that even an excess of one can be seen.
  [[nodiscard]] double limitAt(double limit, double amount) const;
  /// From there to the amount.
  [[nodiscard]] QRectF excess(double limit, double amount) const;
};

inline double real(uint64_t number) { return static_cast<double>(number); }

/// A limit's line through `band`, with its name in the line of text above.
void drawLimit(Drawing& drawing, const QRectF& band, double x, const QString& name);

/// Fills what passes a limit with the error colour, and writes `words` on it if they fit.
void drawExcess(Drawing& drawing, const QRectF& area, const QString& words = {});

struct Swatch {
  QColor color;
  QString text;
  bool hatched = false;
};
/// Wraps across `width`, and returns the y below it.
double drawLegend(Drawing& drawing, QPointF at, double width, const std::vector<Swatch>& swatches);

}  // namespace launchlab
