#include "ui/plots/chart.h"

#include <QLocale>
#include <cmath>

#include "core/base/csv.h"

#include "ui/text.h"

namespace launchlab {
namespace {

QString textCell(const QString& text) { return qt(csvText(text.toStdString())); }

QString numberCell(const QList<double>& values, qsizetype index) {
  return index < values.size() ? QString::number(values[index], 'g', QLocale::FloatingPointShortest) : "";
}

void addRasterRows(QStringList& lines, const Raster& raster) {
  constexpr int64_t mostAlongASide = 256;
  const int64_t across = 1 + ((raster.columns - 1) / mostAlongASide);
  const int64_t down = 1 + ((raster.endRow - raster.firstRow - 1) / mostAlongASide);
  for (int64_t row = raster.firstRow; row < raster.endRow; row += down)
    for (int64_t column = 0; column < raster.columns; column += across)
      lines << QString("map,%1,%2,,,%3")
                   .arg(column)
                   .arg(row)
                   .arg(textCell(raster.describe(raster.elementAt(column, row))));
}

}  // namespace

Chart rasterChart(const Raster& raster, const ElementLayout& layout) {
  // A row or two would be drawn as tall stripes.
  const double spare = std::max(0.0, std::min(8.0, static_cast<double>(layout.columns) / 3) -
                                         static_cast<double>(raster.endRow - raster.firstRow));
  return {.x = {"Column", std::pair(-0.5, static_cast<double>(raster.columns) - 0.5), {}, false, true},
          .y = {layout.isWrapped ? "Row of " + commas(layout.columns) : "Row",
                std::pair(static_cast<double>(raster.firstRow) - 0.5, static_cast<double>(raster.endRow) - 0.5 + spare),
                {},
                true,
                true}};
}

double Axis::valueAt(double coordinate) const {
  return steps.isEmpty() ? coordinate : steps[std::clamp<qsizetype>(std::llround(coordinate), 0, steps.size() - 1)];
}

QString chartAsCsv(const Chart& chart) {
  QStringList lines{
      QStringList{"series", textCell(chart.x.title), textCell(chart.y.title), "low", "high", "note"}.join(',')};
  for (const Series& series : chart.series)
    for (qsizetype i = 0; i < series.x.size(); ++i)
      lines << QStringList{textCell(series.name),
                           numberCell({chart.x.valueAt(series.x[i])}, 0),
                           series.timeless ? "" : numberCell({chart.y.valueAt(series.y[i])}, 0),
                           numberCell(series.low, i),
                           numberCell(series.high, i),
                           textCell(series.noteAt(i))}
                   .join(',');
  if (const auto& map = chart.map)
    for (int row = 0; row < map->rows; ++row)
      for (int column = 0; column < map->columns; ++column)
        lines << QStringList{"map",
                             numberCell({chart.x.valueAt(map->firstX + (column * map->stepX))}, 0),
                             numberCell({chart.y.valueAt(map->firstY + (row * map->stepY))}, 0),
                             "",
                             "",
                             textCell(map->describe(column, row))}
                     .join(',');
  if (chart.raster) addRasterRows(lines, *chart.raster);
  return lines.join('\n') + '\n';
}

}  // namespace launchlab
