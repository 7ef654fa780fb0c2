#include "ui/views/why/why_charts.h"

#include <algorithm>

#include "core/report/profile_report.h"
#include "ui/text.h"
#include "ui/theme.h"
#include "ui/views/timing_charts.h"

namespace launchlab {

Chart rooflineChart(const engine::Profile& profile, double microseconds, bool isMeasured) {
  using Style = Series::Style;
  // From an amount for each microsecond to billions a second.
  const auto billions = [](double rate) { return std::max(rate / 1e3, 1e-6); };
  const double peak = billions(profile.operations.peakRate);
  const double bandwidth = billions(profile.bytes().peakRate);
  const double ridge = peak / bandwidth;
  const double intensity = std::clamp(profile.operations.amount / std::max(profile.bytes().amount, 1.0), 1e-4, 1e9);
  const double achieved = billions(profile.operations.amount / std::max(microseconds, 1e-3));
  const double left = std::min(intensity, ridge / 8) / 4;
  const double right = std::max(intensity, ridge * 2) * 4;
  const QString level = report::labelOf(profile.roof());
  const QString unit = profile.arithmetic == engine::GpuPart::Integer ? "GOP/s" : "GFLOP/s";
  Chart chart{
      "Roofline (estimated counts)",
      {.title = QString("Operations a byte of %1").arg(level), .range = std::pair(left, right), .logarithmic = true},
      {.title = QString("%1 %2").arg(report::labelOf(profile.arithmetic), unit),
       .range = std::pair(std::min(left * bandwidth, achieved / 4), std::max(peak, achieved) * 3),
       .logarithmic = true}};
  Series roof{"Card's peak", Style::Line, colors().muted};
  roof.add(left, left * bandwidth, "Peak of " + level + ": " + qt(report::formatByteRate(profile.bytes().peakRate)));
  for (const double at : {ridge, right})
    roof.add(at, peak, "Peak: " + qt(report::formatOperationRate(profile.operations.peakRate, profile.arithmetic)));
  Series here{isMeasured ? "At its measured time" : "At its estimated time", isMeasured ? Style::Discs : Style::Rings,
              colors().accent};
  here.add(intensity, achieved, qt(report::describeRates(profile, microseconds)));
  chart.series = {roof, here};
  chart.legend = {{roof.color, "the card's peak", "—"}, {here.color, "this launch", isMeasured ? "●" : "○"}};
  return chart;
}

Chart busyChart(const engine::Profile& profile, double microseconds, qsizetype most) {
  QList<std::pair<QString, double>> rows;
  for (size_t index = 0; index < engine::gpuPartNames.size(); ++index) {
    const auto part = static_cast<engine::GpuPart>(index);
    const double percent = profile.busyShare(part, microseconds) * 100;
    if (percent >= 0.5 || part == engine::GpuPart::Memory)
      rows.emplace_back(QString("%1 %2%").arg(report::labelOf(part)).arg(qRound(percent)), percent);
  }
  std::ranges::stable_sort(rows, std::greater(), &std::pair<QString, double>::second);
  Chart chart = rowsChart("How busy (an estimate)", "Percent of its peak", rows.first(std::min(rows.size(), most)),
                          profile.part ? 0 : -1);
  chart.x.range = {0, 105};
  chart.x.labels = {{0, "0"}, {50, "50"}, {100, "100"}};
  return chart;
}

}  // namespace launchlab
