#include "ui/views/data/data_charts.h"

#include <cmath>

#include "core/base/memory_units.h"
#include "ui/text.h"
#include "ui/theme.h"

namespace launchlab {
namespace {

using DataSide = BufferContents::Side;

constexpr uint64_t mostStretches = 4096;

std::optional<double> finiteAt(const DataSlice& slice, uint64_t cell) {
  const std::optional<experiment::Number> number = slice.at(cell);
  return number && std::isfinite(*number) ? std::optional(static_cast<double>(*number)) : std::nullopt;
}

/// A difference's is centred on zero.
std::pair<double, double> scaleOf(const DataSlice& slice) {
  const bool isDifference = slice.side == DataSide::Difference;
  const auto spreadOf = [&](DataSide side) {
    return slice.contents->spreadOf(isDifference ? slice.side : side, slice.channel);
  };
  const double least = std::min(spreadOf(DataSide::Values).least, spreadOf(DataSide::Reference).least);
  const double most = std::max(spreadOf(DataSide::Values).most, spreadOf(DataSide::Reference).most);
  if (least > most) return {0, 0};
  const double reach = std::max(std::abs(least), std::abs(most));
  return isDifference ? std::pair(-reach, reach) : std::pair(least, most);
}

Series pointsOf(const DataSlice& slice) {
  const uint64_t count = slice.contents->count();
  const uint64_t stretch = ceilDiv(count, mostStretches);
  const QColor color = std::array{colors().accent, colors().muted, colors().bad}.at(static_cast<size_t>(slice.side));
  Series points{.name = slice.title(),
                .style = Series::Style::Dots,
                .color = color,
                .describe = [slice](size_t cell) { return slice.describe(cell); },
                .clickable = true};
  for (uint64_t first = 0; first < count; first += stretch) {
    std::vector<std::pair<double, uint64_t>> values;
    for (uint64_t cell = first; cell < std::min(first + stretch, count); ++cell)
      if (const std::optional<double> value = finiteAt(slice, cell)) values.emplace_back(*value, cell);
    if (values.empty()) continue;
    const auto [least, most] = std::ranges::minmax(values);
    points.addId(static_cast<double>(least.second), least.first, least.second);
    if (most != least) points.addId(static_cast<double>(most.second), most.first, most.second);
  }
  return points;
}

}  // namespace

QString DataSlice::textAt(uint64_t cell) const { return qt(contents->textAt(side, cell, channel)); }

QString DataSlice::describe(uint64_t cell) const { return qt(contents->nameOf(cell, channel)) + " = " + textAt(cell); }

QString DataSlice::title() const {
  if (side == DataSide::Values) return qt(contents->name() + contents->channels()[channel]);
  return side == DataSide::Reference ? "Expected" : "Difference";
}

Chart dataImage(const DataSlice& slice) {
  const ElementLayout layout(slice.contents->shape());
  const auto [least, most] = scaleOf(slice);
  const Colors theme = colors();
  const bool isDifference = slice.side == DataSide::Difference;
  const QColor middle = blend(theme.line, theme.base, 0.6);
  const auto shadeOf = [=, low = least, high = most](double value) {
    const double share = high > low ? ((value / 2) - (low / 2)) / ((high / 2) - (low / 2)) : 0.5;
    if (!isDifference) return blend(Qt::black, QColor(240, 240, 240), share);
    return blend(middle, share < 0.5 ? theme.accent : theme.bad, std::abs((2 * share) - 1));
  };
  Raster raster{.columns = layout.columns, .endRow = layout.rows * layout.slices};
  raster.colorOf = [slice, shadeOf, theme, count = layout.count](int64_t cell) -> QRgb {
    if (cell >= count) return 0;
    const std::optional<double> value = finiteAt(slice, cell);
    return (value ? shadeOf(*value) : slice.at(cell) ? theme.warning : theme.purple).rgb();
  };
  raster.describe = [slice, count = layout.count](int64_t cell) {
    return cell < count ? slice.describe(cell) : "past the end";
  };
  raster.label = [slice, count = layout.count](int64_t cell) {
    const std::optional<double> value = cell < count ? finiteAt(slice, cell) : std::nullopt;
    return value ? QString::number(*value, 'g', 4) : QString();
  };
  Chart chart = rasterChart(raster, layout);
  chart.title = slice.title();
  chart.subject = qt(slice.contents->name() + experiment::formatShape(slice.contents->shape()));
  chart.legend = {{shadeOf(most), QString::number(most, 'g', 4)}};
  if (least != most) chart.legend.prepend({shadeOf(least), QString::number(least, 'g', 4)});
  const BufferContents::Spread& spread = slice.contents->spreadOf(slice.side, slice.channel);
  if (spread.hasGaps)
    chart.legend << LegendEntry{theme.purple, slice.side == DataSide::Values ? "never written" : "not known"};
  if (spread.hasNan) chart.legend << LegendEntry{theme.warning, "NaN or infinite"};
  chart.raster = std::move(raster);
  return chart;
}

Chart dataCurve(const DataSlice& slice) {
  const uint64_t count = slice.contents->count();
  const Series points = pointsOf(slice);
  Chart chart{
      slice.title(), {"Element", std::pair(-0.5, static_cast<double>(count) - 0.5), {}, false, true}, {}, {points}};
  const auto [least, most] = scaleOf(slice);
  const double margin = most > least ? ((most / 2) - (least / 2)) / 8 : std::max(std::abs(most) / 8, 1.0);
  if (slice.side == DataSide::Values && !slice.contents->referenceName().empty()) {
    chart.series.prepend(pointsOf({slice.contents, DataSide::Reference, slice.channel}));
    chart.series[0].style = Series::Style::SmallRings;
    chart.legend = {{points.color, slice.title(), "●"}, {chart.series[0].color, "expected", "○"}};
  }
  chart.y.range = {least - margin, most + margin};
  chart.subject = qt(slice.contents->name() + experiment::formatShape(slice.contents->shape()));
  return chart;
}

}  // namespace launchlab
