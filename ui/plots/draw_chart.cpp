#include "ui/plots/draw_chart.h"

#include <qcustomplot.h>

#include "ui/theme.h"

namespace launchlab {
namespace {

using Style = Series::Style;

/// Writes 65,536 rather than 6.55e4, and can keep to whole numbers.
class PlainTicker : public QCPAxisTicker {
 public:
  explicit PlainTicker(bool wholeNumbers) : m_wholeNumbers(wholeNumbers) { setTickCount(4); }

 protected:
  double getTickStep(const QCPRange& range) override {
    const double step = QCPAxisTicker::getTickStep(range);
    return m_wholeNumbers ? std::max(1.0, std::floor(step)) : step;
  }
  int getSubTickCount(double /*step*/) override { return 0; }
  QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override {
    return QLocale(QLocale::English).toString(std::abs(tick) < 1e-300 ? 0 : tick, 'g', 9);
  }

 private:
  bool m_wholeNumbers;
};

void styleAxis(QCPAxis* target, const Axis& axis, const QFont& font) {
  const Colors palette = colors();
  target->setLabel(axis.title);
  target->setLabelFont(font);
  target->setTickLabelFont(font);
  target->setLabelColor(palette.text);
  target->setTickLabelColor(palette.muted);
  target->setLabelPadding(3);
  target->setPadding(2);
  target->setBasePen(palette.muted);
  target->setTickPen(palette.muted);
  target->grid()->setPen(QPen(palette.line, 0, Qt::DotLine));
  target->grid()->setZeroLinePen(Qt::NoPen);
  target->setRangeReversed(axis.reversed);
  if (axis.labels.isEmpty()) {
    target->setTicker(QSharedPointer<PlainTicker>::create(axis.wholeNumbers));
  } else {
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    ticker->setTicks(axis.labels);
    target->setTicker(ticker);
  }
}

void fitAxis(QCPAxis* target, const Axis& axis) {
  if (axis.range) {
    target->setRange(axis.range->first, axis.range->second);
    return;
  }
  target->setRange(0, 2);
  target->rescale();
  target->scaleRange(1.12);
}

void drawMap(QCustomPlot& canvas, const CellMap& map) {
  auto* picture = new QCPColorMap(canvas.xAxis, canvas.yAxis);
  // A colour map cannot size a lone row or column, so that is drawn as two halves.
  const auto span = [](double first, double step, int count) {
    return count > 1 ? QCPRange(first, first + (step * (count - 1))) : QCPRange(first - (step / 4), first + (step / 4));
  };
  picture->data()->setSize(std::max(map.columns, 2), std::max(map.rows, 2));
  picture->data()->setRange(span(map.firstX, map.stepX, map.columns), span(map.firstY, map.stepY, map.rows));
  for (int row = 0; row < picture->data()->valueSize(); ++row)
    for (int column = 0; column < picture->data()->keySize(); ++column)
      picture->data()->setCell(
          column, row,
          map.cells[(std::min(row, map.rows - 1) * map.columns) + std::min(column, map.columns - 1)] + 0.25);
  QCPColorGradient gradient;
  const auto last = static_cast<double>(map.palette.size() - 1);
  for (qsizetype i = 0; i < map.palette.size(); ++i)
    gradient.setColorStopAt(static_cast<double>(i) / last, map.palette[i]);
  gradient.setLevelCount(static_cast<int>(map.palette.size()));
  picture->setGradient(gradient);
  picture->setDataRange({0, last});
  picture->setInterpolate(false);
}

void drawBars(QCustomPlot& canvas, const Series& series) {
  const bool upright = series.style == Style::Columns;
  auto* bars = upright ? new QCPBars(canvas.xAxis, canvas.yAxis) : new QCPBars(canvas.yAxis, canvas.xAxis);
  bars->setData(upright ? series.x : series.y, upright ? series.y : series.x);
  bars->setPen(Qt::NoPen);
  bars->setBrush(series.color);
}

QCPScatterStyle markerOf(const Series& series, double size) {
  switch (series.style) {
    case Style::Dots: return {QCPScatterStyle::ssDisc, series.color, series.x.size() > 100 ? size / 5 : size / 2};
    case Style::Discs: return {QCPScatterStyle::ssDisc, series.color, size * 0.6};
    case Style::Crosses: return {QCPScatterStyle::ssCross, QPen(series.color, 2), Qt::NoBrush, size / 2};
    case Style::Here: return {QCPScatterStyle::ssCircle, QPen(series.color, 2.5), colors().base, size * 0.8};
    default: return {};
  }
}

void drawGraph(QCustomPlot& canvas, const Series& series) {
  QCPGraph* graph = canvas.addGraph();
  graph->setData(series.x, series.y, true);
  graph->setPen(QPen(series.color, series.style == Style::Line && series.x.size() > 200 ? 1 : 2,
                     series.style == Style::Dashed ? Qt::DashLine : Qt::SolidLine));
  graph->setScatterStyle(markerOf(series, canvas.fontMetrics().height()));
  if (series.style == Style::Steps) graph->setLineStyle(QCPGraph::lsStepRight);
  if (!graph->scatterStyle().isNone()) graph->setLineStyle(QCPGraph::lsNone);
  if (series.low.isEmpty()) return;
  auto* spread = new QCPErrorBars(canvas.xAxis, canvas.yAxis);
  spread->setDataPlottable(graph);
  spread->setPen(series.color);
  spread->setSymbolGap(0);
  spread->setWhiskerWidth(canvas.fontMetrics().height());
  for (qsizetype i = 0; i < series.y.size(); ++i)
    spread->addData(series.y[i] - series.low[i], series.high[i] - series.y[i]);
}

}  // namespace

void drawChart(QCustomPlot& canvas, const Chart& chart) {
  QFont font = QApplication::font();
  font.setPointSizeF(font.pointSizeF() * 0.92);
  canvas.clearPlottables();
  canvas.setBackground(colors().base);
  canvas.axisRect()->setMinimumMargins({8, 8, 14, 8});
  styleAxis(canvas.xAxis, chart.x, font);
  styleAxis(canvas.yAxis, chart.y, font);
  if (chart.map) drawMap(canvas, *chart.map);
  for (const Series& series : chart.series) {
    if (series.style == Style::Columns || series.style == Style::Rows)
      drawBars(canvas, series);
    else
      drawGraph(canvas, series);
  }
  fitAxis(canvas.xAxis, chart.x);
  fitAxis(canvas.yAxis, chart.y);
  canvas.replot(QCustomPlot::rpQueuedRefresh);
}

}  // namespace launchlab
