#pragma once

#include <QColor>
#include <QList>
#include <QRectF>
#include <functional>
#include <memory>

#include "core/experiment/data/array.h"
#include "core/experiment/data/bit_set.h"

class QPainter;

namespace launchlab {

/// How an array's elements are laid out as cells. One of a single dimension is wrapped into rows.
struct ElementLayout {
  explicit ElementLayout(const experiment::Shape& shape);

  int64_t count = 0;
  int64_t columns = 1;
  /// In one slice.
  int64_t rows = 1;
  int64_t slices = 1;
  bool isWrapped = false;
};

/// A cell for each of up to billions of elements, drawn afresh for each view. Cell (0, 0) is centred on the origin.
struct Raster {
  /// A pixel takes the colour if any of its cells has the flag, so that one element among millions still shows.
  struct Layer {
    std::shared_ptr<const experiment::BitSet> flags;
    QColor color;
    /// The element of flag 0, which starts a row.
    int64_t origin = 0;
  };

  int64_t columns = 1;
  /// Rows before the array's start are negative.
  int64_t firstRow = 0;
  int64_t endRow = 0;
  /// The element in cell (0, 0).
  int64_t origin = 0;
  std::function<QRgb(int64_t element)> colorOf;
  /// Later ones cover earlier ones.
  QList<Layer> layers;
  /// For hovering; and, optionally, for writing in cells that have room.
  std::function<QString(int64_t element)> describe;
  std::function<QString(int64_t element)> label;

  [[nodiscard]] int64_t elementAt(int64_t column, int64_t row) const { return origin + (row * columns) + column; }
  /// Its column and row.
  [[nodiscard]] QPointF placeOf(int64_t element) const;
};

/// `visible` is the part of the plane that fills `target`, with rows running down.
void paintRaster(QPainter& painter, const QRect& target, const QRectF& visible, const Raster& raster);

}  // namespace launchlab
