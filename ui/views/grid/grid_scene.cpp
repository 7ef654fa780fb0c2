#include "ui/views/grid/grid_scene.h"

#include "core/base/text.h"
#include "ui/text.h"
#include "ui/widgets/ruler.h"

namespace launchlab {

const Finding* GridScene::find(std::initializer_list<FindingKind> kinds) const {
  for (const Finding& finding : broken)
    if (isOneOf(finding.kind, kinds)) return &finding;
  return nullptr;
}

std::optional<AxisFault> axisFaultOf(const QString& owner, const Dim3& size, const Dim3& limits,
                                     const std::array<std::string, 3>& formulas) {
  const auto nameOfAxis = [&](size_t axis) { return owner + '.' + axisNames.at(axis); };
  for (size_t axis = 0; axis < 3; ++axis) {
    if (size[axis] != 0) continue;
    constexpr size_t longestFormula = 60;
    const std::string& formula = formulas.at(axis);
    const QString working = formula.empty() || formula.size() > longestFormula ? "" : " = " + qt(formula);
    return AxisFault{axis, nameOfAxis(axis), 0, 1, nameOfAxis(axis) + working + " is 0; it must be at least 1"};
  }
  for (size_t axis = 0; axis < 3; ++axis)
    if (size[axis] > limits[axis])
      return AxisFault{
          axis, nameOfAxis(axis), size[axis], limits[axis],
          QString("%1 is %2; its limit is %3").arg(nameOfAxis(axis), commas(size[axis]), commas(limits[axis]))};
  return std::nullopt;
}

QRectF drawHeadline(Drawing& drawing, QRectF area, const QString& headline, Mark mark,
                    const std::optional<AxisFault>& fault) {
  const double line = drawing.line();
  const Ink ink = drawing.heading(fault ? fault->mark : mark);
  area.setTop(drawing.write(area.topLeft(), area.width(), fault ? fault->headline : headline, ink) + (line * 0.3));
  if (!fault) return area;
  const double indent = drawing.widthOf(fault->name + " ", drawing.heading());
  const QRectF band(area.left() + indent, area.top() + (line * 1.2), area.width() - indent, line * 1.4);
  drawing.label({area.left(), band.top(), indent, band.height()}, fault->name, drawing.heading(), Qt::AlignLeft);
  if (fault->value == 0) {
    const Ruler ruler(band, 2);
    drawing.outline(band, QPen(drawing.palette().line));
    drawExcess(drawing, ruler.span(0, 1), "missing");
    drawLimit(drawing, band, ruler.at(1), "at least 1");
  } else {
    const Ruler ruler(band, real(fault->value));
    drawing.fill(band, drawing.tint(drawing.palette().accent));
    const QRectF excess = ruler.excess(real(fault->limit), real(fault->value));
    drawExcess(drawing, excess, commas(fault->value - fault->limit) + " over");
    drawLimit(drawing, band, excess.left(), "limit " + commas(fault->limit) + fault->working);
  }
  drawing.hover(band, fault->headline);
  return {QPointF(area.left(), band.bottom() + (line * 0.5)), area.bottomRight()};
}

void drawGridScene(Drawing& drawing, const GridScene& scene) {
  const double line = drawing.line();
  const double width = drawing.room().width();
  Drawing sm = drawing.blank();
  drawSm(sm, scene);

  const double gap = line * 0.7;
  const double high = std::clamp(drawing.room().height() - sm.bottom() - gap, line * 5, line * 24);
  const bool sideBySide = width >= line * 26;
  const double wide = sideBySide ? (width - (line * 1.5)) / 2 : width;
  const QRectF grid(0, 0, wide, high);
  drawBlocksOverData(drawing, grid, scene);
  const double gridBottom = drawing.bottom();
  const QRectF block = sideBySide ? grid.translated(width - wide, 0) : grid.translated(0, gridBottom + gap);
  drawWarps(drawing, block, scene);

  const FindingKind first = scene.broken.empty() ? FindingKind::None : scene.broken.front().kind;
  if (first == FindingKind::GridDim || first == FindingKind::Cooperative || volume(scene.config.grid) == 0)
    drawing.pointAt({0, 0, wide, gridBottom});
  else if (first != FindingKind::None && !isOfSharedSize(first))
    drawing.pointAt({block.topLeft(), QPointF(width, drawing.bottom())});
  drawing.place(sm, drawing.bottom() + gap);
}

}  // namespace launchlab
