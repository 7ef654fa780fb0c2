#include "ui/plots/chart.h"

#include <QLocale>

#include "core/base/csv.h"

namespace launchlab {
namespace {

QString textCell(const QString& text) { return QString::fromStdString(csvText(text.toStdString())); }

QString numberCell(const QList<double>& values, qsizetype index) {
  return index < values.size() ? QString::number(values[index], 'g', QLocale::FloatingPointShortest) : "";
}

}  // namespace

QString chartAsCsv(const Chart& chart) {
  QStringList lines{
      QStringList{"series", textCell(chart.x.title), textCell(chart.y.title), "low", "high", "note"}.join(',')};
  for (const Series& series : chart.series)
    for (qsizetype i = 0; i < series.x.size(); ++i)
      lines << QStringList{textCell(series.name),     numberCell(series.x, i),    numberCell(series.y, i),
                           numberCell(series.low, i), numberCell(series.high, i), textCell(series.notes.value(i))}
                   .join(',');
  if (const auto& map = chart.map)
    for (int row = 0; row < map->rows; ++row)
      for (int column = 0; column < map->columns; ++column)
        lines << QStringList{"map",
                             numberCell({map->firstX + (column * map->stepX)}, 0),
                             numberCell({map->firstY + (row * map->stepY)}, 0),
                             "",
                             "",
                             textCell(map->describe(column, row))}
                     .join(',');
  return lines.join('\n') + '\n';
}

}  // namespace launchlab
