#include "ui/plots/raster.h"

#include <QApplication>
#include <QPainter>
#include <bit>
#include <cmath>

#include "core/engine/run/access_cost.h"
#include "ui/theme.h"

namespace launchlab {
namespace {

constexpr auto flagsPerWord = static_cast<int64_t>(experiment::BitSet::flagsPerRead);
constexpr double smallestRuledCell = 7;

/// The cells under one pixel, along one axis.
struct Span {
  int64_t first = 0;
  int64_t end = 0;

  [[nodiscard]] bool empty() const { return first >= end; }
  bool operator==(const Span&) const = default;
};

std::vector<Span> spansOf(int pixels, double start, double length, int64_t least, int64_t end) {
  const auto cellAt = [&](double pixel) {
    return static_cast<int64_t>(std::clamp(std::floor(start + 0.5 + (length * pixel / pixels)), -1e15, 1e15));
  };
  std::vector<Span> spans(pixels);
  for (int pixel = 0; pixel < pixels; ++pixel)
    spans[pixel] = {std::max(cellAt(pixel), least), std::min(std::max(cellAt(pixel + 1), cellAt(pixel) + 1), end)};
  return spans;
}

Span wholeOf(const std::vector<Span>& spans) {
  Span whole{INT64_MAX, INT64_MIN};
  for (const Span& span : spans)
    if (!span.empty()) whole = {std::min(whole.first, span.first), std::max(whole.end, span.end)};
  return whole;
}

bool anyFlag(const std::vector<uint64_t>& words, int64_t first, int64_t end) {
  for (int64_t at = first; at < end; at += flagsPerWord - (at % flagsPerWord)) {
    const uint64_t wanted = (uint64_t{1} << std::min(end - at, flagsPerWord)) - 1;
    if (((words[at / flagsPerWord] >> (at % flagsPerWord)) & wanted) != 0) return true;
  }
  return false;
}

void paintLayer(QRgb* line, const std::vector<Span>& across, Span columns, Span rows, const Raster& raster,
                const Raster::Layer& layer) {
  if (layer.flags->empty()) return;
  std::vector<uint64_t> merged(((columns.end - columns.first) / flagsPerWord) + 1);
  uint64_t any = 0;
  for (int64_t row = rows.first; row < rows.end; ++row) {
    const int64_t start = raster.elementAt(columns.first, row) - layer.origin;
    for (size_t word = 0; start >= 0 && word < merged.size(); ++word)
      any |= merged[word] |= layer.flags->flagsFrom(start + (word * flagsPerWord));
  }
  const QRgb color = layer.color.rgb();
  for (size_t x = 0; any != 0 && x < across.size(); ++x)
    if (!across[x].empty() && anyFlag(merged, across[x].first - columns.first, across[x].end - columns.first))
      line[x] = color;
}

QImage imageOf(const Raster& raster, const std::vector<Span>& across, const std::vector<Span>& down) {
  QImage image(static_cast<int>(across.size()), static_cast<int>(down.size()), QImage::Format_ARGB32_Premultiplied);
  image.fill(Qt::transparent);
  const Span columns = wholeOf(across);
  for (int y = 0; y < image.height(); ++y) {
    if (down[y].empty()) continue;
    auto* line = reinterpret_cast<QRgb*>(image.scanLine(y));
    if (y > 0 && down[y] == down[y - 1]) {
      std::memcpy(line, image.scanLine(y - 1), image.bytesPerLine());
      continue;
    }
    for (size_t x = 0; x < across.size(); ++x)
      if (!across[x].empty())
        line[x] = x > 0 && across[x] == across[x - 1]
                      ? line[x - 1]
                      : raster.colorOf(raster.elementAt(across[x].first, down[y].first));
    for (const Raster::Layer& layer : raster.layers) paintLayer(line, across, columns, down[y], raster, layer);
  }
  return image;
}

}  // namespace

ElementLayout::ElementLayout(const experiment::Shape& shape)
    : count(static_cast<int64_t>(experiment::elementCount(shape))) {
  experiment::Shape extents = shape;
  std::erase(extents, 1);
  isWrapped = extents.size() < 2 || count == 0;
  if (isWrapped) {
    // Wider than high, as a plot is, and a warp wide unless there are only a few.
    const uint64_t least = std::clamp<uint64_t>(std::bit_ceil(experiment::elementCount(shape) + 1), 8, warpSize);
    columns = static_cast<int64_t>(std::max(least, std::bit_ceil(static_cast<uint64_t>(std::sqrt(2 * count)))));
    rows = std::max<int64_t>(1, (count + columns - 1) / columns);
    return;
  }
  columns = static_cast<int64_t>(extents.back());
  rows = static_cast<int64_t>(extents[extents.size() - 2]);
  slices = count / (columns * rows);
}

QPointF Raster::placeOf(int64_t element) const {
  const int64_t row = unitOf(element - origin, columns);
  return {static_cast<double>(element - origin - (row * columns)), static_cast<double>(row)};
}

void paintRaster(QPainter& painter, const QRect& target, const QRectF& visible, const Raster& raster) {
  const std::vector<Span> across = spansOf(target.width(), visible.left(), visible.width(), 0, raster.columns);
  const std::vector<Span> down =
      spansOf(target.height(), visible.top(), visible.height(), raster.firstRow, raster.endRow);
  const Span columns = wholeOf(across);
  const Span rows = wholeOf(down);
  if (columns.empty() || rows.empty()) return;
  const QImage image = imageOf(raster, across, down);
  painter.drawImage(target.topLeft(), image);

  const QSizeF cell(target.width() / visible.width(), target.height() / visible.height());
  if (std::min(cell.width(), cell.height()) < smallestRuledCell) return;
  const auto cornerOf = [&](int64_t column, int64_t row) {
    return target.topLeft() + QPointF((static_cast<double>(column) - 0.5 - visible.left()) * cell.width(),
                                      (static_cast<double>(row) - 0.5 - visible.top()) * cell.height());
  };
  const QRectF filled = QRectF(cornerOf(columns.first, rows.first), cornerOf(columns.end, rows.end)) & QRectF(target);
  painter.setPen(QPen(colors().base, 1));
  for (int64_t column = columns.first; column <= columns.end; ++column)
    painter.drawLine(QLineF(cornerOf(column, 0).x(), filled.top(), cornerOf(column, 0).x(), filled.bottom()));
  for (int64_t row = rows.first; row <= rows.end; ++row)
    painter.drawLine(QLineF(filled.left(), cornerOf(0, row).y(), filled.right(), cornerOf(0, row).y()));

  QFont font = QApplication::font();
  font.setPointSizeF(font.pointSizeF() * 0.8);
  painter.setFont(font);
  const QFontMetrics metrics(font);
  if (!raster.label || cell.height() < metrics.height() || cell.width() < metrics.horizontalAdvance("0000")) return;
  for (int64_t row = rows.first; row < rows.end; ++row) {
    for (int64_t column = columns.first; column < columns.end; ++column) {
      const QRectF box(cornerOf(column, row), cell);
      const QString text = raster.label(raster.elementAt(column, row));
      if (text.isEmpty() || metrics.size(0, text).width() > cell.width() - 2) continue;
      const QPoint middle = (box & QRectF(target)).center().toPoint() - target.topLeft();
      painter.setPen(image.valid(middle) && qGray(image.pixel(middle)) < 130 ? Qt::white : Qt::black);
      painter.drawText(box, Qt::AlignCenter, text);
    }
  }
}

}  // namespace launchlab
