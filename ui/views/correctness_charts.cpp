#include "ui/views/correctness_charts.h"

#include <cmath>

#include "ui/text.h"
#include "ui/theme.h"

namespace launchlab {
namespace {

using Style = Series::Style;

/// In the order of ElementState. A baseline can only be agreed with.
QStringList stateNames(const engine::OutputReport& output) {
  return {"not checked", output.isIndependent ? "right" : "same", output.isIndependent ? "wrong" : "different",
          "never written"};
}
QList<QColor> stateColors() { return {colors().line, colors().accent, colors().bad, colors().text}; }

QString elementName(const engine::OutputReport& output, uint64_t index) {
  return qt(output.buffer + experiment::formatIndex(output.shape, index));
}

}  // namespace

Chart valuesChart(const engine::OutputReport& output) {
  Series expected{"Expected", Style::Line, blend(colors().muted, colors().base, 0.45)};
  Series right{"Right", Style::Dots, colors().accent};
  Series wrong{"Wrong", Style::Dots, colors().bad};
  for (const experiment::ComparedElement& element : output.comparison.samples) {
    const auto index = static_cast<double>(element.index);
    const QString got =
        element.state == experiment::ElementState::Unwritten ? "never written" : QString::number(element.got, 'g', 10);
    const QString note = QString("%1: %2\nexpected %3")
                             .arg(elementName(output, element.index) + qt(element.field), got)
                             .arg(element.want, 0, 'g', 10);
    if (std::isfinite(element.want)) expected.add(index, element.want, note);
    if (element.state != experiment::ElementState::Unwritten && std::isfinite(element.got))
      (element.state == experiment::ElementState::Right ? right : wrong).add(index, element.got, note);
  }
  const bool sampled = output.comparison.samples.size() < experiment::elementCount(output.shape);
  Chart chart{"Output against the reference",
              {sampled ? "Element (a sample of them)" : "Element", {}, {}, false, true},
              {"Value"},
              {expected, right, wrong}};
  const auto last = static_cast<double>(experiment::elementCount(output.shape) - 1);
  if (last > 999) chart.x.labels = {{0, "0"}, {std::floor(last / 2), commas(static_cast<uint64_t>(last / 2))}};
  chart.legend = {{expected.color, "expected"}, {right.color, stateNames(output)[1]}};
  if (!wrong.x.isEmpty()) chart.legend << LegendEntry{wrong.color, stateNames(output)[2]};
  return chart;
}

Chart statesChart(const engine::OutputReport& output) {
  const ElementLayout layout(output.shape);
  const auto states = std::make_shared<const experiment::ElementStates>(output.comparison.map);
  const QList<QColor> palette = stateColors();
  const auto colorOf = [&](experiment::ElementState state) { return palette[static_cast<int>(state)]; };
  Raster raster{.columns = layout.columns, .endRow = layout.rows * layout.slices};
  raster.colorOf = [states, count = layout.count, right = colorOf(experiment::ElementState::Right).rgb(),
                    unchecked = colorOf(experiment::ElementState::Unchecked).rgb()](int64_t element) -> QRgb {
    if (element >= count) return 0;
    return states->unchecked.has(element) ? unchecked : right;
  };
  raster.layers = {{{states, &states->wrong}, colorOf(experiment::ElementState::Wrong)},
                   {{states, &states->unwritten}, colorOf(experiment::ElementState::Unwritten)}};
  raster.describe = [named = engine::OutputReport{.buffer = output.buffer, .shape = output.shape}, states,
                     names = stateNames(output), count = layout.count](int64_t element) {
    if (element >= count) return QString("past the end");
    return elementName(named, element) + ": " + names[static_cast<int>(states->at(element))];
  };

  Chart chart = rasterChart(raster, layout);
  chart.title = "Every element";
  chart.subject = qt(output.buffer + experiment::formatShape(output.shape));
  const experiment::Comparison& counts = output.comparison;
  for (int state = 0; const uint64_t count : {counts.unchecked, counts.right, counts.wrong, counts.unwritten}) {
    if (count != 0) chart.legend << LegendEntry{palette[state], stateNames(output)[state]};
    ++state;
  }
  chart.raster = std::move(raster);
  return chart;
}

Chart errorsChart(const engine::OutputReport& output) {
  const experiment::Comparison& comparison = output.comparison;
  Chart chart{"Size of the errors", {"Absolute error"}, {"Elements"}};
  Series bars{"Elements", Style::Columns, colors().accent};
  Series wrong{"Wrong", Style::Columns, colors().bad};
  QStringList labels;
  // Heights are logarithmic, so that one bad element shows beside a million good ones.
  const auto add = [&](const QString& label, uint64_t count, uint64_t wrongCount) {
    const auto place = static_cast<double>(labels.size());
    const QString note = QString("%1: %2").arg(label, qt(counted(count, "element"))) +
                         (wrongCount != 0 ? ", " + commas(wrongCount) + " " + stateNames(output)[2] : "");
    bars.add(place, count == 0 ? 0 : 1 + std::log10(count), note);
    if (wrongCount != 0) wrong.add(place, 1 + std::log10(wrongCount), note);
    labels << label;
  };
  add("0", comparison.exact, 0);
  const auto& decades = comparison.errorsByDecade;
  const auto occurs = [](uint64_t count) { return count != 0; };
  const auto end = std::find_if(decades.rbegin(), decades.rend(), occurs).base();
  for (auto decade = std::find_if(decades.begin(), end, occurs); decade < end; ++decade)
    add(QString("1e%1").arg(experiment::Comparison::lowestDecade + (decade - decades.begin())), *decade,
        comparison.wrongByDecade[decade - decades.begin()]);
  if (comparison.notFinite != 0) add("NaN", comparison.notFinite, comparison.notFinite);

  for (qsizetype i = 0; i < labels.size(); i += 1 + (labels.size() / 6))
    chart.x.labels[static_cast<double>(i)] = labels[i];
  const int digits = static_cast<int>(std::log10(std::max<uint64_t>(comparison.right + comparison.wrong, 1))) + 1;
  for (int power = 0; power <= digits; power += 1 + (digits / 3))
    chart.y.labels[power + 1] = commas(std::llround(std::pow(10, power)));
  chart.x.range = {-0.7, std::max(4.0, static_cast<double>(labels.size())) - 0.3};
  chart.y.range = {0, digits + 1.3};
  chart.series = {bars, wrong};
  if (!wrong.x.isEmpty()) chart.legend = {{bars.color, "within tolerance"}, {wrong.color, stateNames(output)[2]}};
  return chart;
}

}  // namespace launchlab
