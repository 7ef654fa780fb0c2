#include "ui/plots/draw_raster.h"

#include <qcustomplot.h>

#include "ui/theme.h"

namespace launchlab {
namespace {

/// What both pictures share: they are drawn for the axes' present ranges, and take no part in fitting or selecting.
class Backdrop : public QCPAbstractPlottable {
 public:
  explicit Backdrop(QCustomPlot& canvas) : QCPAbstractPlottable(canvas.xAxis, canvas.yAxis) {
    setSelectable(QCP::stNone);
  }

  double selectTest(const QPointF& /*position*/, bool /*onlySelectable*/, QVariant* /*details*/) const override {
    return -1;
  }
  QCPRange getKeyRange(bool& found, QCP::SignDomain /*domain*/) const override {
    found = false;
    return {};
  }
  QCPRange getValueRange(bool& found, QCP::SignDomain domain, const QCPRange& /*keys*/) const override {
    return getKeyRange(found, domain);
  }

 protected:
  void drawLegendIcon(QCPPainter* /*painter*/, const QRectF& /*box*/) const override {}
};

class RasterPicture final : public Backdrop {
 public:
  RasterPicture(QCustomPlot& canvas, Raster raster) : Backdrop(canvas), m_raster(std::move(raster)) {}

 protected:
  void draw(QCPPainter* painter) override {
    if (keyAxis()->axisRect()->rect().isEmpty()) return;  // in large type, the axes can take all the room
    const QCPRange across = keyAxis()->range();
    const QCPRange down = valueAxis()->range();
    paintRaster(*painter, keyAxis()->axisRect()->rect(), {across.lower, down.lower, across.size(), down.size()},
                m_raster);
  }

 private:
  Raster m_raster;
};

class Callouts final : public Backdrop {
 public:
  Callouts(QCustomPlot& canvas, QList<Caption> callouts, const QFont& font)
      : Backdrop(canvas), m_callouts(std::move(callouts)), m_font(font) {}

 protected:
  void draw(QCPPainter* painter) override {
    const QRectF room = QRectF(keyAxis()->axisRect()->rect()).adjusted(5, 5, -5, -5);
    painter->setFont(m_font);
    painter->setAntialiasing(true);
    QRectF taken;
    for (const Caption& callout : m_callouts) {
      const QPointF point = coordsToPixels(callout.x, callout.y);
      QRectF box = painter->boundingRect(room, Qt::AlignLeft, callout.text).adjusted(-5, -2, 5, 2);
      if (!taken.isNull()) box.moveRight(room.right());
      if (taken.isNull()) box.moveLeft(room.left());
      const bool goesAbove = point.y() > room.center().y();
      box.moveTop(goesAbove ? room.top() : room.bottom() - box.height());
      if (box.intersects(taken)) box.translate(0, (goesAbove ? 1 : -1) * (taken.height() + 3));
      taken = box;
      drawOne(*painter, callout, point, box);
    }
  }

 private:
  static void drawOne(QPainter& painter, const Caption& callout, QPointF point, const QRectF& box) {
    constexpr double ring = 11;
    QLineF pointer(box.center(), point);
    pointer.setLength(std::max(1.0, pointer.length() - ring));
    painter.setBrush(Qt::NoBrush);
    // The halo keeps it visible on cells of its own colour.
    for (const QPen& pen : {QPen(colors().base, 5), QPen(callout.color, 2)}) {
      painter.setPen(pen);
      painter.drawLine(pointer);
      painter.drawEllipse(point, ring, ring);
    }
    painter.setBrush(colors().base);
    painter.drawRoundedRect(box, 3, 3);
    painter.setPen(colors().text);
    painter.drawText(box, Qt::AlignCenter, callout.text);
  }

  QList<Caption> m_callouts;
  QFont m_font;
};

}  // namespace

// The canvas owns its plottables.
// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks)
void drawRaster(QCustomPlot& canvas, const Raster& raster) { new RasterPicture(canvas, raster); }

void drawCallouts(QCustomPlot& canvas, const QList<Caption>& callouts, const QFont& font) {
  if (!callouts.isEmpty()) new Callouts(canvas, callouts, font);
}
// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

}  // namespace launchlab
