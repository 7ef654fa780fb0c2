#include <cmath>

#include "ui/findings.h"
#include "ui/text.h"
#include "ui/views/grid/grid_scene.h"
#include "ui/widgets/ruler.h"

namespace launchlab {
namespace {

/// Two axes of a coverage, stretched over an area.
class Plane {
 public:
  Plane(Drawing& drawing, const QRectF& area, const report::Coverage& coverage, size_t down)
      : m_drawing(drawing), m_area(area), m_coverage(coverage), m_axes{0, down} {}

  void draw(const QColor& uncovered) {
    const Colors& palette = m_drawing.palette();
    const Dim3 reach = m_coverage.reach();
    const QRectF data = boxTo(m_coverage.data);
    const QRectF grid = volume(reach) == 0 ? QRectF() : boxTo(reach);
    m_drawing.hatch(grid, palette.muted);
    m_drawing.hover(grid, "These lie past the data's edge. The kernel needs a guard that stops them.");
    m_drawing.fill(data, m_drawing.tint(uncovered));
    m_drawing.hover(data, "No block reaches this data, unless the kernel loops.");
    m_drawing.fill(data & grid, m_drawing.tint(palette.accent));
    m_drawing.hover(data & grid, qt(counted(m_coverage.covered(), m_coverage.byRows() ? "row" : "element")) + " of " +
                                     qt(m_coverage.buffer) + " under the grid");
    m_drawing.outline(data, QPen(palette.text));
    if (!grid.isEmpty())
      drawBlocks(grid);
    else if (volume(m_coverage.perBlock) != 0)
      drawMissingBlock();
  }

  /// Colours the blocks from number `limit` on, along one of its axes.
  void markBeyond(size_t axis, uint64_t limit) {
    if (axis != m_axes[0] && axis != m_axes[1]) return;
    const QRectF grid = boxTo(m_coverage.reach());
    const bool across = axis == m_axes[0];
    const Ruler ruler({0, 0, across ? grid.width() : grid.height(), 1}, real(m_coverage.grid[axis]));
    const double from = ruler.limitAt(real(limit), ruler.most);
    const QRectF excess = grid.adjusted(across ? from : 0, across ? 0 : from, 0, 0);
    drawExcess(m_drawing, excess);
    m_drawing.hover(excess, "These blocks are past the limit, so none of the grid runs.");
    m_drawing.stroke({excess.topLeft(), across ? excess.bottomLeft() : excess.topRight()},
                     QPen(m_drawing.palette().text, m_drawing.line() / 5));
  }

  /// How many blocks each drawn cell stands for.
  [[nodiscard]] uint64_t blocksPerCell() const {
    return volume(m_coverage.reach()) == 0 ? 1 : saturatingMultiply(strideOf(0), strideOf(1));
  }

 private:
  [[nodiscard]] double pixelsPerItem(size_t side) const {
    const size_t axis = m_axes.at(side);
    const double blocks = std::max(real(m_coverage.grid[axis]), 1.0);
    const double most = std::max({real(m_coverage.data[axis]), blocks * real(m_coverage.perBlock[axis]), 1.0});
    return (side == 0 ? m_area.width() : m_area.height()) / most;
  }
  [[nodiscard]] double pixelsPerBlock(size_t side) const {
    return pixelsPerItem(side) * real(m_coverage.perBlock[m_axes.at(side)]);
  }

  [[nodiscard]] QRectF boxTo(const Dim3& corner) const {
    const auto length = [&](size_t side) {
      const double items = real(corner[m_axes.at(side)]);
      return items == 0 ? 0 : std::max(items * pixelsPerItem(side), 2.0);
    };
    return {m_area.topLeft(), QSizeF(length(0), length(1))};
  }

  [[nodiscard]] uint64_t strideOf(size_t side) const {
    uint64_t stride = 1;
    while (stride <= m_coverage.grid[m_axes.at(side)] / 2 && real(stride) * pixelsPerBlock(side) < 6) stride *= 2;
    return stride;
  }

  void drawBlocks(const QRectF& grid) {
    const QPen pen(m_drawing.palette().accent);
    const QSizeF cell(pixelsPerBlock(0) * real(strideOf(0)), pixelsPerBlock(1) * real(strideOf(1)));
    const int columns = cell.width() < 3 ? 1 : static_cast<int>(std::ceil((grid.width() / cell.width()) - 0.01));
    const int rows = cell.height() < 3 ? 1 : static_cast<int>(std::ceil((grid.height() / cell.height()) - 0.01));
    for (int column = 0; column < columns; ++column)
      m_drawing.outline(grid.adjusted(column * cell.width(), 0, 0, 0), pen);
    for (int row = 1; row < rows; ++row) m_drawing.outline(grid.adjusted(0, row * cell.height(), 0, 0), pen);
    constexpr int mostNamed = 256;
    if (blocksPerCell() != 1 || columns * rows > mostNamed) return;
    const bool isOneLine = m_coverage.grid[m_axes[1]] == 1;
    for (int number = 0; number < columns * rows; ++number) {
      const int row = number / columns;
      const int column = number % columns;
      const QRectF box(grid.topLeft() + QPointF(column * cell.width(), row * cell.height()), cell);
      const QString name = isOneLine ? QString::number(column) : QString("%1,%2").arg(column).arg(row);
      const uint64_t first = saturatingMultiply(column, m_coverage.perBlock[0]);
      m_drawing.hover(box, QString("Block %1: x from %2 to %3, where the data has %4")
                               .arg(name, commas(first), commas(saturatingAdd(first, m_coverage.perBlock[0] - 1)),
                                    commas(m_coverage.data[0])));
      if (cell.width() > m_drawing.line() * (isOneLine ? 1.5 : 3)) m_drawing.label(box, name, m_drawing.plain());
    }
  }

  /// Shows why a quotient came to zero: one block is larger than the data.
  void drawMissingBlock() {
    const QRectF block = boxTo(m_coverage.perBlock);
    m_drawing.outline(block, QPen(m_drawing.palette().text, 2, Qt::DashLine));
    m_drawing.label(block, "a block", m_drawing.plain());
    m_drawing.hover(block, "One block would be this large, but the grid has none.");
  }

  Drawing& m_drawing;
  QRectF m_area;
  const report::Coverage& m_coverage;
  std::array<size_t, 2> m_axes;
};

std::vector<Swatch> legendOf(const Drawing& drawing, const report::Coverage& coverage, const QColor& uncovered) {
  const char* item = coverage.byRows() ? "row" : "element";
  std::vector<Swatch> swatches;
  if (coverage.covered() != 0)
    swatches.push_back({drawing.tint(drawing.palette().accent),
                        (coverage.uncovered() == 0 && coverage.covered() > 1 ? "covers all " : "covers ") +
                            qt(counted(coverage.covered(), item))});
  if (coverage.uncovered() != 0)
    swatches.push_back({drawing.tint(uncovered), qt(counted(coverage.uncovered(), item)) + " not covered"});
  if (coverage.overhang() != 0)
    swatches.push_back({drawing.palette().muted,
                        qt(counted(coverage.overhang(), coverage.byBlocks() ? "block" : "thread")) + " past the edge",
                        true});
  return swatches;
}

std::optional<AxisFault> faultOf(const GridScene& scene) {
  if (auto fault = axisFaultOf("grid", scene.config.grid, scene.device.limits.grid, scene.gridFormulas)) return fault;
  const Finding* finding = scene.find({FindingKind::Cooperative});
  // A block that does not fit is a cause of its own.
  if (finding == nullptr || (finding->limit == 0 && scene.device.limits.cooperative)) return std::nullopt;
  const uint64_t blocks = volume(scene.config.grid);
  const uint64_t limit = finding->limit.value_or(0);
  return AxisFault{
      0,
      "blocks",
      blocks,
      limit,
      limit == 0
          ? qt(finding->message)
          : QString("All %1 cooperative blocks must be resident at once; %2 can be").arg(commas(blocks), commas(limit)),
      limit == 0 ? ""
                 : QString(" = %1 × %2").arg(qt(counted(scene.device.sms, "SM")), commas(limit / scene.device.sms)),
      markOf(finding->severity)};
}

/// The third axis, which the plane leaves out.
QString depthNote(const report::Coverage& coverage, size_t hidden) {
  if (coverage.data[hidden] == 1 && coverage.reach()[hidden] == 1) return {};
  return QString("Along %1 the grid reaches %2 of %3. ")
      .arg(QChar(axisNames.at(hidden)), commas(coverage.reach()[hidden]), commas(coverage.data[hidden]));
}

}  // namespace

void drawBlocksOverData(Drawing& drawing, const QRectF& area, const GridScene& scene) {
  const double line = drawing.line();
  const std::optional<AxisFault> fault = faultOf(scene);
  const Dim3& grid = scene.config.grid;
  const QString blocks = (axesUsed(grid) > 1 ? qt(formatDim(grid)) + " = " : "") + qt(counted(volume(grid), "block"));
  const QRectF rest = drawHeadline(drawing, area, "The grid: " + blocks, Mark::None, fault);
  if (!scene.coverage) {
    drawing.write(rest.topLeft(), rest.width(), "This launch is given no buffer to lay its blocks over.",
                  drawing.muted());
    return;
  }

  const report::Coverage& coverage = *scene.coverage;
  const QColor uncovered = volume(coverage.reach()) == 0 ? drawing.palette().bad : drawing.palette().warning;
  const bool showsDepth = coverage.data[1] == 1 && coverage.reach()[1] == 1;
  const size_t down = showsDepth ? 2 : 1;
  Drawing legend = drawing.blank();
  const double legendHigh = drawLegend(legend, {rest.left(), 0}, rest.width(), legendOf(drawing, coverage, uncovered));
  const auto noteFor = [&](const Plane& plane) {
    return depthNote(coverage, 3 - down) +
           (plane.blocksPerCell() > 1 ? QString("A cell is %1 blocks.").arg(commas(plane.blocksPerCell())) : "");
  };
  const auto planeArea = [&](double noteHigh) {
    const double high = std::max(rest.height() - legendHigh - noteHigh - (line * 0.3), line * 2);
    return QRectF(rest.topLeft(), QSizeF(rest.width(), coverage.flat ? std::min(high, line * 7) : high));
  };
  const QString likelyNote = noteFor(Plane(drawing, planeArea(line * 2), coverage, down));
  const QRectF picture = planeArea(drawing.heightOf(likelyNote, drawing.muted(), rest.width()));
  Plane plane(drawing, picture, coverage, down);
  plane.draw(uncovered);
  const bool isAlongItsAxis = fault && (fault->value == coverage.grid[fault->axis]);
  if (isAlongItsAxis && volume(coverage.reach()) != 0) plane.markBeyond(fault->axis, fault->limit);
  drawing.place(legend, picture.bottom() + (line * 0.3));
  drawing.write({rest.left(), picture.bottom() + (line * 0.3) + legendHigh}, rest.width(), noteFor(plane),
                drawing.muted());
}

}  // namespace launchlab
