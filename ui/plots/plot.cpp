#include "ui/plots/plot.h"

#include <qcustomplot.h>

#include <QFileInfo>
#include <QTemporaryDir>
#include <QToolTip>

#include "core/base/error.h"
#include "core/base/files.h"
#include "ui/plots/draw_chart.h"
#include "ui/text.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/layouts.h"

namespace launchlab {
namespace {

/// A press that moves further, in pixels, is a drag.
constexpr int clickSlack = 3;

/// In large type, an upright title can be longer than its plot is tall.
void fitTitle(QCPAxis& axis) {
  QFont font = axis.tickLabelFont();
  const int room = axis.axisRect()->height() + (2 * axis.axisRect()->margins().top());
  const int length = QFontMetrics(font).horizontalAdvance(axis.label());
  if (length > room) font.setPointSizeF(font.pointSizeF() * std::max(0.6, 0.97 * room / length));
  axis.setLabelFont(font);
}

}  // namespace

Plot::Plot(const QString& name) : m_canvas(new QCustomPlot) {
  setAccessibleName(name);
  setAutoFillBackground(true);
  setBackgroundRole(QPalette::Base);
  setFocusPolicy(Qt::StrongFocus);
  m_legend->setTextFormat(Qt::RichText);
  m_canvas->setInteractions(QCP::iRangeZoom | QCP::iRangeDrag);
  m_canvas->setFocusPolicy(Qt::NoFocus);
  m_canvas->setMinimumSize(60, 60);
  layOut(this, makeColumn({m_title, {m_canvas, 1}, m_legend}, 0), {6, 4, 2, 2});

  setContextMenuPolicy(Qt::ActionsContextMenu);
  addAction("Reset zoom", this, &Plot::resetZoom);
  for (const QString format : {"PNG", "PDF", "CSV"})
    addAction("Export as " + format + "…", this, [this, format] { askToExport(format.toLower()); });

  connect(m_canvas, &QCustomPlot::beforeReplot, this,
          [this] { m_canvas->yAxis->setLabelFont(m_canvas->yAxis->tickLabelFont()); });
  connect(m_canvas, &QCustomPlot::afterLayout, this, [this] { fitTitle(*m_canvas->yAxis); });
  connect(m_canvas, &QCustomPlot::mouseDoubleClick, this, &Plot::resetZoom);
  connect(m_canvas, &QCustomPlot::mouseMove, this, [this](QMouseEvent* event) {
    if (event->buttons().testFlag(Qt::LeftButton)) {
      m_zoomed = m_zoomed || (event->pos() - m_pressedAt).manhattanLength() > clickSlack;
      return QToolTip::hideText();
    }
    QToolTip::showText(event->globalPosition().toPoint(), plainToolTip(describe(m_canvas->mapToParent(event->pos()))),
                       this);
  });
  connect(m_canvas, &QCustomPlot::mousePress, this, [this](QMouseEvent* event) { m_pressedAt = event->pos(); });
  connect(m_canvas, &QCustomPlot::mouseRelease, this, [this](QMouseEvent* event) { release(*event); });
  connect(m_canvas, &QCustomPlot::mouseWheel, this, [this] { m_zoomed = true; });
}

void Plot::resetZoom() {
  m_zoomed = false;
  drawChart(*m_canvas, m_chart);
}

void Plot::zoomTo(const QRectF& part) {
  m_zoomed = true;
  m_canvas->xAxis->setRange(part.left(), part.right());
  m_canvas->yAxis->setRange(part.top(), part.bottom());
  m_canvas->replot(QCustomPlot::rpQueuedRefresh);
}

void Plot::keyPressEvent(QKeyEvent* event) {
  const auto pan = [](QCPAxis* axis, double pixels) {
    const auto moved = [&](double end) { return axis->pixelToCoord(axis->coordToPixel(end) + pixels); };
    axis->setRange(moved(axis->range().lower), moved(axis->range().upper));
  };
  const auto zoom = [this](double factor) {
    for (QCPAxis* axis : {m_canvas->xAxis, m_canvas->yAxis}) axis->scaleRange(factor);
  };
  const QSizeF step = QSizeF(m_canvas->axisRect()->size()) / 5;
  switch (event->key()) {
    case Qt::Key_Home: return resetZoom();
    case Qt::Key_Left: pan(m_canvas->xAxis, -step.width()); break;
    case Qt::Key_Right: pan(m_canvas->xAxis, step.width()); break;
    case Qt::Key_Up: pan(m_canvas->yAxis, -step.height()); break;
    case Qt::Key_Down: pan(m_canvas->yAxis, step.height()); break;
    case Qt::Key_Equal:
    case Qt::Key_Plus: zoom(0.6); break;
    case Qt::Key_Minus: zoom(1 / 0.6); break;
    default: return QWidget::keyPressEvent(event);
  }
  m_zoomed = true;
  m_canvas->replot(QCustomPlot::rpQueuedRefresh);
}

std::optional<int64_t> Plot::elementAt(QPoint position) const {
  const QPoint inCanvas = m_canvas->mapFromParent(position);
  const std::optional<Raster>& raster = m_chart.raster;
  if (!raster || !m_canvas->axisRect()->rect().contains(inCanvas)) return std::nullopt;
  const int64_t column = std::llround(m_canvas->xAxis->pixelToCoord(inCanvas.x()));
  const int64_t row = std::llround(m_canvas->yAxis->pixelToCoord(inCanvas.y()));
  if (column < 0 || column >= raster->columns || row < raster->firstRow || row >= raster->endRow) return std::nullopt;
  return raster->elementAt(column, row);
}

void Plot::release(const QMouseEvent& event) {
  if (event.button() != Qt::LeftButton || (event.pos() - m_pressedAt).manhattanLength() > clickSlack) return;
  const QPoint position = m_canvas->mapToParent(event.pos());
  if (const std::optional<QPoint> cell = cellAt(position))
    emit cellClicked(cell->x(), cell->y());
  else if (const std::optional<int64_t> element = elementAt(position))
    emit elementClicked(*element);
  else if (const auto [series, index] = pointAt(position, true); series != nullptr)
    emit pointClicked(series->ids[index]);
}

void Plot::setChart(Chart chart) {
  m_zoomed = m_zoomed && !chart.subject.isEmpty() && chart.subject == m_chart.subject;
  if (m_zoomed) chart.y.logarithmic = m_canvas->yAxis->scaleType() == QCPAxis::stLogarithmic;
  m_chart = std::move(chart);
  setOrHide(m_title, m_chart.title);
  QStringList entries;
  for (const auto& [color, meaning, symbol] : m_chart.legend)
    entries << QString("<span style='color:%1'>%2</span>&nbsp;%3")
                   .arg(color.name(), symbol, meaning.toHtmlEscaped().replace(' ', "&nbsp;"));
  setOrHide(m_legend, entries.join("&nbsp;&nbsp; "));
  drawChart(*m_canvas, m_chart, m_zoomed);
}

QPoint Plot::positionOf(double x, double y) const {
  return m_canvas->mapToParent(QPointF(m_canvas->xAxis->coordToPixel(x), m_canvas->yAxis->coordToPixel(y))).toPoint();
}

std::optional<QPoint> Plot::cellAt(QPoint position) const {
  const QPoint inCanvas = m_canvas->mapFromParent(position);
  const std::optional<CellMap>& map = m_chart.map;
  if (!map || !m_canvas->axisRect()->rect().contains(inCanvas)) return std::nullopt;
  const double column = std::round((m_canvas->xAxis->pixelToCoord(inCanvas.x()) - map->firstX) / map->stepX);
  const double row = std::round((m_canvas->yAxis->pixelToCoord(inCanvas.y()) - map->firstY) / map->stepY);
  if (column < 0 || column >= map->columns || row < 0 || row >= map->rows) return std::nullopt;
  return QPoint(static_cast<int>(column), static_cast<int>(row));
}

std::pair<const Series*, qsizetype> Plot::pointAt(QPoint position, bool onlyClickable) const {
  constexpr int reach = 24;
  const QPoint inCanvas = m_canvas->mapFromParent(position);
  const auto around = [](const QCPAxis* axis, int pixel) {
    return QCPRange(axis->pixelToCoord(pixel - reach), axis->pixelToCoord(pixel + reach));
  };
  const QCPRange across = around(m_canvas->xAxis, inCanvas.x());
  const QCPRange up = around(m_canvas->yAxis, inCanvas.y());
  std::pair<const Series*, qsizetype> nearest{};
  double distance = reach;
  for (const Series& series : m_chart.series) {
    if (onlyClickable && !series.clickable) continue;
    const bool anyX = series.style == Series::Style::Rows;
    const bool anyY = series.style == Series::Style::Columns;
    for (qsizetype i = 0; i < series.x.size(); ++i) {
      if (!(anyX || across.contains(series.x[i])) || !(anyY || up.contains(series.y[i]))) continue;
      const double away = (anyX ? 0 : std::abs(m_canvas->xAxis->coordToPixel(series.x[i]) - inCanvas.x())) +
                          (anyY ? 0 : std::abs(m_canvas->yAxis->coordToPixel(series.y[i]) - inCanvas.y()));
      if (away > distance || !std::isfinite(series.y[i])) continue;
      distance = away;
      nearest = {&series, i};
    }
  }
  return nearest;
}

QString Plot::describe(QPoint position) const {
  if (const auto cell = cellAt(position)) return m_chart.map->describe(cell->x(), cell->y());
  if (const auto element = elementAt(position)) return m_chart.raster->describe(*element);
  const auto [series, index] = pointAt(position, false);
  if (series == nullptr) return {};
  if (QString note = series->noteAt(index); !note.isEmpty()) return note;
  return QString("%1: %2\n%3: %4")
      .arg(m_chart.x.title)
      .arg(series->x[index], 0, 'g', 9)
      .arg(m_chart.y.title)
      .arg(series->y[index]);
}

void Plot::exportTo(const QString& path) {
  const QString format = QFileInfo(path).suffix().toLower();
  const QMap<QString, OutputKind> kinds{
      {"csv", OutputKind::PlotTable}, {"pdf", OutputKind::Pdf}, {"png", OutputKind::Png}};
  if (!kinds.contains(format)) throw InputError(path.toStdString() + ": a plot can be saved as .png, .pdf or .csv.");
  saveIfAgreed(this, {path.toStdString(), kinds[format], inputsAround(this)}, [&] {
    if (format == "csv") return chartAsCsv(m_chart).toStdString();
    const QTemporaryDir folder;
    const QString draft = folder.filePath("plot." + format);
    if (!(format == "pdf" ? m_canvas->savePdf(draft) : grab().save(draft)))
      throw InputError(path.toStdString() + ": the plot could not be drawn in a temporary file.");
    return readFile(draft.toStdString());
  });
}

void Plot::askToExport(const QString& format) {
  const QString path =
      askWhereToSave(this, "Export the plot", accessibleName() + "." + format, {"*." + format}, format);
  if (!path.isEmpty()) attempt(this, "The plot was not saved", [&] { exportTo(path); });
}

}  // namespace launchlab
