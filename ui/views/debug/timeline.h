#pragma once

#include <QImage>
#include <QWidget>

#include "ui/model/debugger.h"

namespace launchlab {

/// The block's steps from left to right, with a row for each warp; or one warp's, with a row for each lane. Pressing
/// or dragging goes there, and the wheel zooms.
class Timeline : public QWidget {
 public:
  enum class Rows : uint8_t { Warps, Lanes };

  explicit Timeline(Debugger& debugger);

  void showRows(Rows rows);
  /// Its steps stand out. It indexes Recording::lines.
  void markLine(std::optional<uint32_t> line) { m_frame.markedLine = line; }
  /// After a new recording.
  void showAll();
  /// Keeps the debugger's step in view.
  void display();
  /// The middle of that moment's cell.
  [[nodiscard]] QPoint positionOf(const engine::Moment& moment) const;

 protected:
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void wheelEvent(QWheelEvent* event) override;

 private:
  /// What the picture was drawn for. The first column and the count are in steps of the block, or of the warp.
  struct Frame {
    std::shared_ptr<const engine::Playback> playback;
    Rows rows = Rows::Warps;
    size_t warp = 0;
    double first = 0;
    double count = 1;
    std::optional<uint32_t> markedLine;
    QSize size;
    QRgb base = 0;

    bool operator==(const Frame&) const = default;
  };

  [[nodiscard]] QRectF area() const;
  [[nodiscard]] size_t rowCount() const;
  [[nodiscard]] size_t columnCount() const;
  [[nodiscard]] size_t columnOf(uint32_t step) const;
  [[nodiscard]] double xOf(double column) const;
  [[nodiscard]] QRectF cellOf(size_t row, double first, double end) const;
  [[nodiscard]] std::optional<engine::Moment> momentAt(QPointF point) const;
  [[nodiscard]] QString describe(QPoint point) const;
  void drawPicture();
  void drawWarp(QPainter& painter, size_t warp) const;
  void drawLanes(QPainter& painter) const;
  void drawRace(QPainter& painter) const;

  Debugger& m_debugger;
  Frame m_frame;
  Frame m_drawn;
  QImage m_picture;
};

}  // namespace launchlab
