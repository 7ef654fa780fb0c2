#include "ui/views/timing_charts.h"

#include <cmath>

#include "core/report/verdict.h"
#include "ui/text.h"
#include "ui/theme.h"

namespace launchlab {
namespace {

using Style = Series::Style;
constexpr const char* threadsPerBlock = "Threads per block";

const CheckedLaunch& launchOf(const RunRecord& run, int index) {
  const auto& launches = run.result.launches;
  return *std::find_if(launches.begin(), launches.end(),
                       [&](const CheckedLaunch& launch) { return launch.index == index; });
}

/// How many microseconds one unit of the axis is, and its name.
std::pair<double, QString> unitFor(double microseconds) {
  return microseconds >= 2000 ? std::pair(1e3, QString("ms")) : std::pair(1.0, QString("µs"));
}

Chart rowsChart(const QString& title, const QString& axis, const QList<std::pair<QString, double>>& rows,
                qsizetype emphasised) {
  Chart chart{title, {axis}, {.range = std::pair(-0.6, static_cast<double>(rows.size()) - 0.4), .reversed = true}};
  double most = 1e-9;
  for (qsizetype row = 0; row < rows.size(); ++row) {
    const auto& [label, value] = rows[row];
    chart.y.labels[static_cast<double>(row)] = label;
    chart.series << Series{label, Style::Rows,
                           row == emphasised ? colors().accent : blend(colors().muted, colors().base, 0.45)};
    chart.series.back().add(value, static_cast<double>(row), label);
    most = std::max(most, value);
  }
  chart.x.range = {0, most * 1.05};
  const double tick = std::pow(10, std::floor(std::log10(most)));
  for (const double at : {0.0, std::floor(most / tick) * tick}) chart.x.labels[at] = QString::number(at);
  return chart;
}

QString noteFor(const RunRecord& run, int launch) {
  const CheckedLaunch& checked = launchOf(run, launch);
  return QString("Run %1 on the %2\n%3\n%4")
      .arg(run.number)
      .arg(qt(run.setup.device.name), qt(launchAsCode(checked.kernel, checked.config)),
           qt(describeTiming(*run.timingOf(launch))));
}

}  // namespace

double TimedRun::valueOf(const QString& setting) const {
  for (const auto& [name, value] : settings)
    if (name == setting) return value;
  return 0;
}

std::vector<TimedRun> timedRuns(const RunLog& log, const std::filesystem::path& experiment, int launch) {
  std::vector<TimedRun> runs;
  for (const RunRecord& record : log.records()) {
    if (record.setup.file.path != experiment || record.timingOf(launch) == nullptr) continue;
    TimedRun run{&record, record.timingOf(launch)};
    const auto add = [&](const QString& name, auto value) {
      run.settings.emplace_back(name, static_cast<double>(value));
    };
    // Causes come before what follows from them: a parameter may set the block, and the block the grid.
    for (const auto& [name, value] : record.parameters) add(qt(name), numberOf(value));
    const LaunchConfig& config = launchOf(record, launch).config;
    add(threadsPerBlock, volume(config.block));
    add("Block x (threads)", config.block[0]);
    add("Blocks in the grid", volume(config.grid));
    add("Shared memory (bytes)", config.shared);
    add("Run number", record.number);
    runs.push_back(std::move(run));
  }
  return runs;
}

QString settingThatChanged(const std::vector<TimedRun>& runs) {
  for (size_t i = runs.size(); i-- > 1;)
    for (const auto& [name, value] : runs[i].settings)
      if (name != "Run number" && value != runs[i - 1].valueOf(name)) return name;
  return runs.size() > 1 ? "Run number" : threadsPerBlock;
}

Chart historyChart(const std::vector<TimedRun>& runs, const QString& setting, const RunLog& log, int launch) {
  std::vector<TimedRun> sorted = runs;
  std::stable_sort(sorted.begin(), sorted.end(),
                   [&](const TimedRun& a, const TimedRun& b) { return a.valueOf(setting) < b.valueOf(setting); });
  const auto [unit, unitName] = unitFor(runs.back().timing->spread.median);
  Series right{"Measured", Style::Discs, colors().accent};
  Series wrong{"Wrong output", Style::Crosses, colors().bad};
  double slowest = 0;
  for (const TimedRun& run : sorted) {
    Series& series = run.record->result.status == Status::Ok ? right : wrong;
    const Spread& spread = run.timing->spread;
    series.add(run.valueOf(setting), spread.median / unit, noteFor(*run.record, launch));
    series.low << spread.lowerQuartile / unit;
    series.high << spread.upperQuartile / unit;
    slowest = std::max(slowest, series.high.last());
  }
  const double least = sorted.front().valueOf(setting);
  const double most = sorted.back().valueOf(setting);
  const double margin = most > least ? (most - least) * 0.06 : std::max(std::abs(most) * 0.5, 1.0);
  Chart chart{.x = {setting, std::pair(least - margin, most + margin), {}, false, most - least >= 1},
              .y = {"Kernel time (" + unitName + ")"}};
  chart.legend = {{right.color, "measured median, with its middle half"}};
  if (!wrong.x.isEmpty()) chart.legend << std::pair(wrong.color, QString("wrong output"));

  for (const RunRecord& record : log.records()) {
    if (!record.pinned || record.result.execution.timings.empty()) continue;
    const int pinnedLaunch =
        record.timingOf(launch) != nullptr ? launch : record.result.execution.timings.rbegin()->first;
    const double time = record.timingOf(pinnedLaunch)->spread.median;
    chart.series << Series{"Pinned", Style::Dashed, colors().purple};
    for (const double x : {least - margin, most + margin})
      chart.series.back().add(x, time / unit, noteFor(record, pinnedLaunch));
    chart.legend << std::pair(
        colors().purple,
        QString("pinned run %1, %2: %3").arg(record.number).arg(qt(record.title), qt(formatTime(time))));
    slowest = std::max(slowest, time / unit);
  }
  Series latest{"Latest", Style::Here, colors().text};
  latest.add(runs.back().valueOf(setting), runs.back().timing->spread.median / unit,
             noteFor(*runs.back().record, launch));
  chart.series << Series{"Trend", Style::Line, blend(right.color, colors().base, 0.6), right.x, right.y, {},
                         {},      right.notes}
               << latest << right << wrong;
  chart.y.range = {0, slowest * 1.15};
  return chart;
}

Chart stepsChart(const RunRecord& run) {
  const Execution& execution = run.result.execution;
  double kernels = 0;
  for (const auto& [launch, timing] : execution.timings)
    kernels += timing.spread.median * static_cast<double>(timing.launches);
  const auto [unit, unitName] =
      unitFor(std::max({kernels, execution.upload.microseconds, execution.download.microseconds}));
  QList<std::pair<QString, double>> rows;
  for (const auto& [name, time] : {std::pair{"Upload", execution.upload.microseconds},
                                   {execution.timings.size() > 1 ? "Kernels" : "Kernel", kernels},
                                   {"Download", execution.download.microseconds}})
    rows.emplace_back(QString("%1 %2").arg(name, qt(formatTime(time))), time / unit);
  return rowsChart("Where the time goes", "Time (" + unitName + ")", rows, 1);
}

Chart bandwidthChart(const TimedRun& run) {
  const double achieved =
      static_cast<double>(run.timing->argumentBytes) / std::max(run.timing->spread.median, 1e-3) / 1e3;
  const double peak = run.record->setup.device.bandwidthGbPerSecond;
  const auto label = [](const char* name, double rate) {
    return QString("%1 %2").arg(name, rate < 10 ? QString::number(rate, 'f', 2) : commas(std::llround(rate)));
  };
  QList<std::pair<QString, double>> rows{{label("Kernel", achieved), achieved}};
  if (peak > 0) rows.emplace_back(label("Card's peak", peak), peak);
  return rowsChart("Bandwidth (an estimate)", "GB/s, if each buffer moves once", rows, 0);
}

}  // namespace launchlab
