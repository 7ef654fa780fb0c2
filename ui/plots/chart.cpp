#include "ui/plots/chart.h"

#include <QLocale>
#include <cmath>

#include "core/base/csv.h"

namespace launchlab {
namespace {

QString textCell(const QString& text) { return QString::fromStdString(csvText(text.toStdString())); }

QString numberCell(const QList<double>& values, qsizetype index) {
  return index < values.size() ? QString::number(values[index], 'g', QLocale::FloatingPointShortest) : "";
}

}  // namespace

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
  return lines.join('\n') + '\n';
}

}  // namespace launchlab
