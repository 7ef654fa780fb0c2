#include "ui/plots/draw_chart.h"

#include <qcustomplot.h>

#include "ui/plots/draw_raster.h"
#include "ui/plots/ticks.h"
#include "ui/theme.h"

namespace launchlab {
namespace {

using Style = Series::Style;

/// Draws a dense cloud quickly: one stamp for all the markers that would land on the same spot.
class Cloud : public QCPGraph {
 public:
  explicit Cloud(QCustomPlot& canvas) : QCPGraph(canvas.xAxis, canvas.yAxis) { setAdaptiveSampling(false); }

 protected:
  void drawScatterPlot(QCPPainter* painter, const QVector<QPointF>& places,
                       const QCPScatterStyle& style) const override {
    const int spot = std::max(2, static_cast<int>(style.size() * 0.75));
    const QRect area = clipRect();
    if (area.isEmpty()) return;
    const int columns = (area.width() / spot) + 1;
    std::vector<bool> taken(static_cast<size_t>(columns) * ((area.height() / spot) + 1));
    QVector<QPointF> kept;
    for (const QPointF& place : places) {
      if (!QRectF(area).contains(place)) continue;
      const QPoint offset = place.toPoint() - area.topLeft();
      auto&& isTaken = taken[(offset.y() / spot * columns) + (offset.x() / spot)];
      if (!isTaken) kept << place;
      isTaken = true;
    }
    if (painter->modes().testFlag(QCPPainter::pmVectorized)) return QCPGraph::drawScatterPlot(painter, kept, style);
    const int half = static_cast<int>(style.size() / 2) + 2;
    const double density = painter->device()->devicePixelRatioF();
    QImage stamp(QSize(2 * half, 2 * half) * density, QImage::Format_ARGB32_Premultiplied);
    stamp.setDevicePixelRatio(density);
    stamp.fill(Qt::transparent);
    QCPPainter brush(&stamp);
    QCPGraph::drawScatterPlot(&brush, {QPointF(half, half)}, style);
    brush.end();
    painter->setAntialiasing(false);
    for (const QPointF& place : kept) painter->drawImage(place.toPoint() - QPoint(half, half), stamp);
  }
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
  target->setScaleType(axis.logarithmic ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
  setTicks(*target, axis);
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

QCPColorGradient gradientOf(const QList<QColor>& palette) {
  QCPColorGradient gradient;
  for (qsizetype i = 0; i < palette.size(); ++i)
    gradient.setColorStopAt(static_cast<double>(i) / static_cast<double>(palette.size() - 1), palette[i]);
  gradient.setLevelCount(static_cast<int>(palette.size()));
  return gradient;
}

void drawScale(QCustomPlot& canvas, const std::optional<ColorScale>& scale, const QFont& font) {
  QCPLayoutGrid* grid = canvas.plotLayout();
  auto* bar = grid->hasElement(0, 1) ? static_cast<QCPColorScale*>(grid->element(0, 1)) : nullptr;
  if (!scale && bar != nullptr) {
    grid->remove(bar);
    grid->simplify();
  }
  if (!scale) return;
  if (bar == nullptr) {
    bar = new QCPColorScale(&canvas);
    grid->addElement(0, 1, bar);
    bar->setRangeDrag(false);
    bar->setRangeZoom(false);
    bar->setBarWidth(12);
    if (canvas.axisRect()->marginGroup(QCP::msBottom) == nullptr)
      canvas.axisRect()->setMarginGroup(QCP::msTop | QCP::msBottom, new QCPMarginGroup(&canvas));
    bar->setMarginGroup(QCP::msTop | QCP::msBottom, canvas.axisRect()->marginGroup(QCP::msBottom));
  }
  styleAxis(bar->axis(), scale->axis, font);
  bar->setGradient(gradientOf(scale->ramp));
  fitAxis(bar->axis(), scale->axis);
}

void drawCaption(QCustomPlot& canvas, const Caption& caption, const QFont& font) {
  auto* words = new QCPItemText(&canvas);
  words->position->setCoords(caption.x, caption.y);
  words->setText(caption.text);
  words->setColor(caption.color);
  words->setFont(font);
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
  picture->setGradient(gradientOf(map.palette));
  picture->setDataRange({0, static_cast<double>(map.palette.size() - 1)});
  picture->setInterpolate(false);
  if (!map.hatched) return;
  auto* hatching = new QCPItemRect(&canvas);
  for (QCPItemPosition* corner : hatching->positions()) corner->setType(QCPItemPosition::ptAxisRectRatio);
  hatching->topLeft->setCoords(0, 0);
  hatching->bottomRight->setCoords(1, 1);
  hatching->setPen(Qt::NoPen);
  QColor stripe = colors().base;
  stripe.setAlpha(130);
  hatching->setBrush(QBrush(stripe, Qt::BDiagPattern));
}

void drawBars(QCustomPlot& canvas, const Series& series) {
  const bool upright = series.style == Style::Columns;
  auto* bars = upright ? new QCPBars(canvas.xAxis, canvas.yAxis) : new QCPBars(canvas.yAxis, canvas.xAxis);
  bars->setData(upright ? series.x : series.y, upright ? series.y : series.x);
  bars->setPen(Qt::NoPen);
  bars->setBrush(series.color);
}

QCPScatterStyle star(const QColor& color, double size) {
  QPolygonF corners;
  for (int i = 0; i <= 10; ++i) corners << QLineF::fromPolar(i % 2 == 0 ? 3.6 : 1.6, 90 + (36 * i)).p2();
  QPainterPath outline;
  outline.addPolygon(corners);
  QPen pen(color.lightness() < 64 ? colors().text : Qt::black, 1);
  pen.setCosmetic(true);
  return {outline, pen, color, size};
}

QCPScatterStyle markerOf(const Series& series, double size) {
  if (series.x.size() > 100 && series.style != Style::Dots) size /= 2;
  switch (series.style) {
    case Style::Dots: return {QCPScatterStyle::ssDisc, series.color, series.x.size() > 100 ? size / 5 : size / 2};
    case Style::Discs: return {QCPScatterStyle::ssDisc, series.color, size * 0.6};
    case Style::Rings: return {QCPScatterStyle::ssCircle, QPen(series.color, 1.5), colors().base, size * 0.55};
    case Style::SmallRings: return {QCPScatterStyle::ssCircle, series.color, size * 0.4};
    case Style::Halo: return {QCPScatterStyle::ssCircle, QPen(series.color, 2), Qt::NoBrush, size * 1.4};
    case Style::Best: return star(series.color, size);
    case Style::Crosses: return {QCPScatterStyle::ssCross, QPen(series.color, 2), Qt::NoBrush, size / 2};
    case Style::Here: return {QCPScatterStyle::ssCircle, QPen(series.color, 2.5), colors().base, size * 0.8};
    default: return {};
  }
}

void drawGraph(QCustomPlot& canvas, const Series& series) {
  QCPGraph* graph = series.x.size() > 1000 && !markerOf(series, 1).isNone() ? new Cloud(canvas) : canvas.addGraph();
  graph->setData(series.x, series.y, std::is_sorted(series.x.begin(), series.x.end()));
  // Lines grow with the text, for a projector.
  const double weight = std::max(1.0, canvas.fontMetrics().height() / 15.0);
  graph->setPen(QPen(series.color, series.style == Style::Line && series.x.size() > 200 ? 1 : std::round(2 * weight),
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

void drawChart(QCustomPlot& canvas, const Chart& chart, bool keepsZoom) {
  QFont font = QApplication::font();
  font.setPointSizeF(font.pointSizeF() * 0.92);
  canvas.clearPlottables();
  canvas.clearItems();
  canvas.setBackground(colors().base);
  canvas.axisRect()->setMinimumMargins({8, 8, 14, 8});
  styleAxis(canvas.xAxis, chart.x, font);
  styleAxis(canvas.yAxis, chart.y, font);
  if (chart.map) drawMap(canvas, *chart.map);
  if (chart.raster) drawRaster(canvas, *chart.raster);
  drawScale(canvas, chart.map ? chart.map->scale : std::nullopt, font);
  for (const Caption& caption : chart.captions) drawCaption(canvas, caption, font);
  for (const Series& series : chart.series) {
    if (series.style == Style::Columns || series.style == Style::Rows)
      drawBars(canvas, series);
    else
      drawGraph(canvas, series);
  }
  drawCallouts(canvas, chart.callouts, font);
  if (!keepsZoom) {
    fitAxis(canvas.xAxis, chart.x);
    fitAxis(canvas.yAxis, chart.y);
  }
  canvas.replot(QCustomPlot::rpQueuedRefresh);
}

}  // namespace launchlab
