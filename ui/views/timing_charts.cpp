#include "ui/views/timing_charts.h"

#include <cmath>
#include <ranges>

#include "core/report/verdict.h"
#include "ui/text.h"
#include "ui/theme.h"

namespace launchlab {
namespace {

using Style = Series::Style;
constexpr const char* threadsPerBlock = "Threads per block";

/// How many microseconds one unit of the axis is, and its name.
std::pair<double, QString> unitFor(double microseconds) {
  return microseconds >= 2000 ? std::pair(1e3, QString("ms")) : std::pair(1.0, QString("µs"));
}

/// Nothing when that launch was neither timed nor estimated.
std::optional<TimedRun> timeOf(const RunRecord& record, int launch) {
  const engine::Timing* timing = record.timingOf(launch);
  const engine::Estimate* estimate = timing == nullptr ? record.estimateOf(launch) : nullptr;
  if ((timing == nullptr && estimate == nullptr) || record.timedPlan.findLaunch(launch) == nullptr) return std::nullopt;
  return TimedRun{&record, timing, estimate};
}

QString noteFor(const TimedRun& run, int launch) {
  const experiment::LaunchPlan& planned = *run.record->timedPlan.findLaunch(launch);
  const QString code = qt(launchAsCode(planned.kernel, planned.config()));
  const QString name = QString("Run %1").arg(run.record->number);
  if (run.timing != nullptr)
    return QString("%1 on the %2\n%3\n%4")
        .arg(name, qt(run.record->setup.device.name), code, qt(report::describeTiming(*run.timing)));
  return QString("%1, estimated for the %2\n%3\nAbout %4, limited by %5")
      .arg(name, run.conditions(), code, qt(formatTime(run.microseconds())), qt(run.estimate->bottleneck));
}

/// The runs of one kind: the measurements, or the estimates for one card and size.
void addRuns(Chart& chart, const std::vector<TimedRun>& runs, const QString& conditions, const QColor& color,
             double unit, int launch) {
  const bool measured = conditions.isEmpty();
  Series right{measured ? "Measured" : "Estimated", measured ? Style::Discs : Style::Rings, color};
  Series wrong{"Wrong output", Style::Crosses, colors().bad};
  for (const TimedRun& run : runs) {
    if (run.conditions() != conditions) continue;
    const engine::Status status = run.record->result.status;
    Series& series = status == engine::Status::Ok || status == engine::Status::Partial ? right : wrong;
    series.add(run.valueOf(chart.x.title), run.microseconds() / unit, noteFor(run, launch));
    if (!measured) continue;
    series.low << run.timing->spread.lowerQuartile / unit;
    series.high << run.timing->spread.upperQuartile / unit;
  }
  chart.legend << (measured ? LegendEntry{color, "measured median, with its middle half", "●"}
                            : LegendEntry{color, "estimated for the " + conditions, "○"});
  if (!wrong.x.isEmpty()) chart.legend << LegendEntry{wrong.color, measured ? "wrong output" : "faulty run", "✕"};
  chart.series << Series{"Trend",
                         measured ? Style::Line : Style::Dashed,
                         blend(color, colors().base, 0.5),
                         right.x,
                         right.y,
                         {},
                         {},
                         right.notes}
               << right << wrong;
}

void addPinned(Chart& chart, const RunRecord& record, double unit, int launch) {
  // Another experiment may have no such launch, and its last then stands in.
  for (const experiment::LaunchPlan& other : record.timedPlan.launches | std::views::reverse)
    if (!timeOf(record, launch)) launch = other.index;
  const std::optional<TimedRun> run = timeOf(record, launch);
  if (!run) return;
  const bool measured = run->timing != nullptr;
  chart.series << Series{"Pinned", measured ? Style::Line : Style::Dashed, colors().purple};
  for (const double x : {chart.x.range->first, chart.x.range->second})
    chart.series.back().add(x, run->microseconds() / unit, noteFor(*run, launch));
  chart.legend << LegendEntry{
      colors().purple, QString("pinned run %1, %2: %3%4")
                           .arg(record.number)
                           .arg(qt(record.title), measured ? "" : "estimated ", qt(formatTime(run->microseconds())))};
}

}  // namespace

QString TimedRun::conditions() const {
  if (timing != nullptr) return {};
  const bool small = record->result.estimatedSize == experiment::ProblemSize::Simulator;
  return qt(record->setup.device.name) + (small ? " at the simulator's small size" : " at full size");
}

double TimedRun::valueOf(const QString& setting) const {
  for (const auto& [name, value] : settings)
    if (name == setting) return value;
  return 0;
}

std::vector<TimedRun> timedRuns(const RunLog& log, const std::filesystem::path& experiment, int launch) {
  std::vector<TimedRun> runs;
  for (const RunRecord& record : log.records()) {
    if (record.setup.file.path != experiment || !timeOf(record, launch)) continue;
    TimedRun run = *timeOf(record, launch);
    const auto add = [&](const QString& name, auto value) {
      run.settings.emplace_back(name, static_cast<double>(value));
    };
    // Causes come before what follows from them: a parameter may set the block, and the block the grid.
    for (const auto& [name, value] : record.timedPlan.parameters) add(qt(name), experiment::numberOf(value));
    const LaunchConfig& config = record.timedPlan.findLaunch(launch)->config();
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
  const auto [unit, unitName] = unitFor(runs.back().microseconds());
  const double least = sorted.front().valueOf(setting);
  const double most = sorted.back().valueOf(setting);
  const double margin = most > least ? (most - least) * 0.06 : std::max(std::abs(most) * 0.5, 1.0);
  QStringList kinds;
  for (const TimedRun& run : runs) kinds << run.conditions();
  kinds.removeDuplicates();
  Chart chart{.x = {setting, std::pair(least - margin, most + margin), {}, false, most - least >= 1},
              .y = {(kinds.contains("") ? "Kernel time (" : "Estimated kernel time (") + unitName + ")"}};
  const std::array runColours{colors().accent, colors().good, colors().warning, colors().muted};
  for (qsizetype kind = 0; kind < kinds.size(); ++kind)
    addRuns(chart, sorted, kinds[kind], runColours[kind % runColours.size()], unit, launch);
  for (const RunRecord& record : log.records())
    if (record.pinned) addPinned(chart, record, unit, launch);
  chart.series << Series{"Latest", Style::Halo, colors().text};
  chart.series.back().add(runs.back().valueOf(setting), runs.back().microseconds() / unit,
                          noteFor(runs.back(), launch));

  double slowest = 0;
  for (const Series& series : chart.series)
    for (const double time : series.y + series.high) slowest = std::max(slowest, time);
  chart.y.range = {0, slowest * 1.15};
  return chart;
}

Chart stepsChart(const RunRecord& run) {
  const engine::Execution& execution = run.result.execution;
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

}  // namespace launchlab
