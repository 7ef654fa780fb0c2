#pragma once

#include <QColor>
#include <QMap>
#include <QStringList>
#include <functional>
#include <optional>

#include "ui/plots/raster.h"

namespace launchlab {

struct Axis {
  /// With its unit.
  QString title;
  /// Fitted to the data when absent.
  std::optional<std::pair<double, double>> range;
  /// Replaces the numbers.
  QMap<double, QString> labels;
  bool reversed = false;
  bool wholeNumbers = false;
  bool logarithmic = false;
  /// When given, the coordinates 0, 1, 2… stand for these, so that uneven values are evenly spaced.
  QList<double> steps;
  /// Words that stand at this coordinate, where the numbers end, for points that have no value.
  std::optional<std::pair<double, QString>> beyond;

  [[nodiscard]] double valueAt(double coordinate) const;
};

struct Series {
  enum class Style : uint8_t {
    Line,
    Steps,
    Dashed,
    Dots,
    Discs,
    SmallRings,
    Rings,
    Crosses,
    Here,
    Halo,
    Best,
    Columns,
    Rows
  };
  QString name;
  Style style = Style::Line;
  QColor color;
  QList<double> x;
  QList<double> y;
  /// Optional, for each point: the ends of its spread, and what hovering says.
  QList<double> low;
  QList<double> high;
  QStringList notes;
  /// Optional, for each point: what it stands for. `describe` then replaces the notes, which a long series cannot
  /// afford.
  QList<size_t> ids;
  std::function<QString(size_t id)> describe;
  bool clickable = false;
  /// Its points have no y of their own, and are only drawn at one.
  bool timeless = false;

  [[nodiscard]] QString noteAt(qsizetype index) const { return describe ? describe(ids[index]) : notes.value(index); }

  void addId(double atX, double atY, size_t id) {
    x << atX;
    y << atY;
    ids << id;
  }

  void add(double atX, double atY, const QString& note = {}) {
    x << atX;
    y << atY;
    notes << note;
  }
};

/// What a map's colours mean. The ramp runs from the axis's least to its most.
struct ColorScale {
  Axis axis;
  QList<QColor> ramp;
};

/// Words written in a plot, centred on their coordinates.
struct Caption {
  double x = 0;
  double y = 0;
  QString text;
  QColor color;
};

/// A picture of coloured cells, each centred on its coordinates.
struct CellMap {
  int columns = 0;
  int rows = 0;
  double firstX = 0;
  double stepX = 1;
  double firstY = 0;
  double stepY = 1;
  QList<QColor> palette;
  /// Indices into the palette, row by row.
  QList<int> cells;
  std::function<QString(int column, int row)> describe;
  std::optional<ColorScale> scale;
  bool hatched = false;
};

struct LegendEntry {
  QColor color;
  QString meaning;
  QString symbol = "■";
};

/// Everything in a plot, as plain data.
struct Chart {
  QString title;
  Axis x;
  Axis y;
  QList<Series> series;
  std::optional<CellMap> map;
  QList<LegendEntry> legend;
  QList<Caption> captions;
  /// A chart that replaces one of the same subject keeps the user's zoom.
  QString subject;
  std::optional<Raster> raster;
  /// Words in a box, with an arrow to their coordinates.
  QList<Caption> callouts;
};

/// Axes that fit a raster, which the caller then adds.
Chart rasterChart(const Raster& raster, const ElementLayout& layout);

/// Every point or cell as a row; of a large raster, an even sample.
QString chartAsCsv(const Chart& chart);

}  // namespace launchlab
