#pragma once

#include <QColor>
#include <QMap>
#include <QStringList>
#include <functional>
#include <optional>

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
};

struct Series {
  enum class Style : uint8_t { Line, Steps, Dashed, Dots, Discs, Crosses, Here, Columns, Rows };
  QString name;
  Style style = Style::Line;
  QColor color;
  QList<double> x;
  QList<double> y;
  /// Optional, for each point: the ends of its spread, and what hovering says.
  QList<double> low;
  QList<double> high;
  QStringList notes;

  void add(double atX, double atY, const QString& note = {}) {
    x << atX;
    y << atY;
    notes << note;
  }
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
};

/// Everything in a plot, as plain data.
struct Chart {
  QString title;
  Axis x;
  Axis y;
  QList<Series> series;
  std::optional<CellMap> map;
  QList<std::pair<QColor, QString>> legend;
};

/// Every point or cell as a row.
QString chartAsCsv(const Chart& chart);

}  // namespace launchlab
