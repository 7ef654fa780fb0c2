#include "ui/views/sweep/sweep_charts.h"

#include "ui/text.h"
#include "ui/theme.h"
#include "ui/views/sweep/sweep_words.h"

namespace launchlab {
namespace {

using Style = Series::Style;
using Placer = std::function<double(const engine::SweepPoint&)>;

/// A line through more points than this hides them, and is slow to draw.
constexpr qsizetype mostJoined = 300;

Series seriesOf(const SweepScene& scene, size_t layer, const QString& name, Style style, const QColor& color) {
  const SweepRecord& record = scene.layers[layer];
  const QString heading = scene.layers.size() > 1 ? qt(record.label) + "\n" : "";
  return {.name = layer == 0 ? name : qt(record.label) + ": " + name,
          .style = style,
          .color = color,
          .describe = [sweep = record.result, heading](size_t point) { return heading + pointNote(*sweep, point); },
          .clickable = layer == 0};
}

/// Hollow for an estimate.
Series timesOf(const SweepScene& scene, size_t layer) {
  const bool estimated = scene.layers[layer].result->origin.estimated;
  return seriesOf(scene, layer, estimated ? "Estimated" : "Measured", estimated ? Style::Rings : Style::Discs,
                  layerColor(layer));
}

Chart emptyChart(const SweepScene& scene, Axis across) {
  double least = std::numeric_limits<double>::max();
  double most = 0;
  for (const SweepRecord& layer : scene.layers) {
    const double unit = scene.unitOf(*layer.result);
    for (const engine::SweepPoint& point : layer.result->points) {
      if (!point.microseconds) continue;
      least = std::min(least, *point.microseconds / unit);
      most = std::max(most, *point.microseconds / unit);
    }
  }
  Chart chart{.x = std::move(across), .y = scene.timeAxis(least, most)};
  chart.subject = QString::number(scene.layers[0].number) + chart.x.title + chart.y.title;
  return chart;
}

void addLegend(Chart& chart, const SweepScene& scene, size_t layer, const QString& remark = {}) {
  const bool estimated = scene.layers[layer].result->origin.estimated;
  const QString label = scene.layers.size() > 1 ? qt(scene.layers[layer].label) + ", " : "";
  chart.legend << LegendEntry{layerColor(layer), label + (estimated ? "estimated" : "measured") + remark,
                              estimated ? "○" : "●"};
}

/// Points without a time stand in a row above the others.
double failureHeight(const Axis& time) { return time.range->second * (time.logarithmic ? 0.78 : 0.94); }

void addMarks(Chart& chart, const SweepScene& scene, Series failed, const Placer& place) {
  failed.timeless = true;
  if (!failed.x.isEmpty()) chart.y.beyond = {failureHeight(chart.y), "failed"};
  const engine::SweepResult& sweep = scene.sweep();
  const auto mark = [&](Series& series, size_t index) {
    const engine::SweepPoint& point = sweep.points[index];
    series.addId(place(point), point.microseconds ? *point.microseconds / scene.unitOf(sweep) : failureHeight(chart.y),
                 index);
  };
  Series loaded = seriesOf(scene, 0, "Loaded", Style::Halo, colors().text);
  Series ties = seriesOf(scene, 0, "Ties", Style::Best, colors().base);
  Series best = seriesOf(scene, 0, "Best", Style::Best, colors().warning);
  if (scene.loaded) mark(loaded, *scene.loaded);
  if (sweep.best) mark(best, *sweep.best);
  for (size_t i = 0; i < sweep.points.size(); ++i)
    if (sweep.points[i].tiesWithBest && sweep.best != i) mark(ties, i);
  chart.series << failed << ties << best << loaded;
  if (sweep.best) chart.legend << LegendEntry{best.color, "best", "★"};
  if (!ties.x.isEmpty()) chart.legend << LegendEntry{colors().text, "ties", "☆"};
  if (!failed.x.isEmpty()) chart.legend << LegendEntry{failed.color, "failed, no time", "✕"};
  if (scene.loaded) chart.legend << LegendEntry{loaded.color, "in the controls", "◯"};
}

void addCurve(Chart& chart, const SweepScene& scene, size_t layer, size_t axis) {
  const engine::SweepResult& sweep = *scene.layers[layer].result;
  const double unit = scene.unitOf(sweep);
  std::vector<std::vector<size_t>> atStep(chart.x.steps.size());
  for (size_t i = 0; i < sweep.points.size(); ++i)
    if (sweep.points[i].microseconds) atStep[stepOf(chart.x, sweep.points[i].values[axis])].push_back(i);

  Series times = timesOf(scene, layer);
  Series others =
      seriesOf(scene, layer, sweep.origin.estimated ? "Slower estimates" : "Slower",
               sweep.origin.estimated ? Style::SmallRings : Style::Dots, blend(times.color, colors().base, 0.5));
  for (size_t step = 0; step < atStep.size(); ++step) {
    const std::vector<size_t>& points = atStep[step];
    if (points.empty()) continue;
    const size_t leader =
        *std::min_element(points.begin(), points.end(), [&](size_t a, size_t b) { return beats(sweep, a, b); });
    for (const size_t i : points)
      if (i == leader || layer == 0)
        (i == leader ? times : others).addId(static_cast<double>(step), *sweep.points[i].microseconds / unit, i);
  }
  if (times.x.size() <= mostJoined) {
    Series line = times;
    line.name = "Trend";
    line.style = sweep.origin.estimated ? Style::Dashed : Style::Line;
    chart.series << line;
    for (qsizetype i = 0; i < times.x.size() && !sweep.origin.estimated; ++i) {
      const engine::SweepPoint& point = sweep.points[times.ids[i]];
      times.low << (point.samples > 1 ? point.lowerQuartile / unit : times.y[i]);
      times.high << (point.samples > 1 ? point.upperQuartile / unit : times.y[i]);
    }
  }
  chart.series << others << times;
  addLegend(chart, scene, layer, sweep.axes.size() > 1 && layer == 0 ? "; the line joins the fastest" : "");
}

}  // namespace

Chart sweepCurve(const SweepScene& scene, const std::string& axis) {
  Chart chart = emptyChart(scene, steppedAxis(scene.layers, axis));
  for (size_t layer = 0; layer < scene.layers.size(); ++layer) {
    if (const auto index = axisIndex(*scene.layers[layer].result, axis))
      addCurve(chart, scene, layer, *index);
    else
      chart.legend << LegendEntry{layerColor(layer), qt(scene.layers[layer].label + " did not sweep " + axis), "–"};
  }
  const engine::SweepResult& sweep = scene.sweep();
  const size_t index = axisIndex(sweep, axis).value();
  std::map<qsizetype, std::vector<size_t>> failures;
  for (size_t i = 0; i < sweep.points.size(); ++i)
    if (!sweep.points[i].microseconds) failures[stepOf(chart.x, sweep.points[i].values[index])].push_back(i);
  Series failed = seriesOf(scene, 0, "Failed", Style::Crosses, colors().bad);
  std::map<size_t, size_t> hidden;
  for (const auto& [step, points] : failures) {
    failed.addId(static_cast<double>(step), failureHeight(chart.y), points.front());
    if (points.size() > 1) hidden[points.front()] = points.size() - 1;
  }
  failed.describe = [note = failed.describe, hidden](size_t point) {
    if (!hidden.contains(point)) return note(point);
    return note(point) + "\n" + commas(hidden.at(point)) + " more failed here; the table lists them.";
  };
  addMarks(chart, scene, failed,
           [&](const engine::SweepPoint& point) { return static_cast<double>(stepOf(chart.x, point.values[index])); });
  return chart;
}

Chart sweepOccupancy(const SweepScene& scene) {
  Chart chart = emptyChart(scene, {"Occupancy (%)", std::pair(-4.0, 104.0)});
  const Placer place = [](const engine::SweepPoint& point) { return point.occupancy * 100; };
  Series failed = seriesOf(scene, 0, "Failed", Style::Crosses, colors().bad);
  for (size_t layer = 0; layer < scene.layers.size(); ++layer) {
    const engine::SweepResult& sweep = *scene.layers[layer].result;
    const double unit = scene.unitOf(sweep);
    Series times = timesOf(scene, layer);
    for (size_t i = 0; i < sweep.points.size(); ++i) {
      const engine::SweepPoint& point = sweep.points[i];
      if (point.microseconds)
        times.addId(place(point), *point.microseconds / unit, i);
      else if (layer == 0)
        failed.addId(place(point), failureHeight(chart.y), i);
    }
    chart.series << times;
    addLegend(chart, scene, layer);
  }
  addMarks(chart, scene, failed, place);
  return chart;
}

}  // namespace launchlab
