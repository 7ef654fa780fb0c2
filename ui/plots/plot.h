#pragma once

#include "ui/plots/chart.h"
#include "ui/widgets/labels.h"

class QCustomPlot;

namespace launchlab {

/// Shows a Chart, with hover values, wheel zoom, drag, and export from its context menu.
class Plot : public QWidget {
  Q_OBJECT

 public:
  explicit Plot(const QString& name);

  void setChart(Chart chart);
  [[nodiscard]] const Chart& chart() const { return m_chart; }
  void resetZoom();
  /// In the chart's coordinates.
  void zoomTo(const QRectF& part);
  /// PNG, PDF or CSV, by the name's ending. Throws an InputError.
  void exportTo(const QString& path);
  /// Where a point of the chart is drawn, in this widget's coordinates.
  [[nodiscard]] QPoint positionOf(double x, double y) const;
  /// What hovering there says.
  [[nodiscard]] QString describe(QPoint position) const;

 signals:
  void cellClicked(int column, int row);
  /// Of a clickable series.
  void pointClicked(size_t id);
  /// Of a raster.
  void elementClicked(qint64 element);

 protected:
  /// The arrows pan, + and - zoom, and Home resets.
  void keyPressEvent(QKeyEvent* event) override;

 private:
  /// The series and index of the nearest point within reach; the series is null when there is none.
  [[nodiscard]] std::pair<const Series*, qsizetype> pointAt(QPoint position, bool onlyClickable) const;
  void release(const QMouseEvent& event);
  [[nodiscard]] std::optional<QPoint> cellAt(QPoint position) const;
  [[nodiscard]] std::optional<int64_t> elementAt(QPoint position) const;
  void askToExport(const QString& format);

  Chart m_chart;
  QLabel* m_title = makeLabel({}, LabelStyle::Bold);
  QCustomPlot* m_canvas;
  QLabel* m_legend = makeLabel();
  QPoint m_pressedAt;
  bool m_zoomed = false;
};

}  // namespace launchlab
