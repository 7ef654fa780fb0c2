#include "ui/views/occupancy_view.h"

#include "core/report/verdict.h"
#include "ui/plots/plot.h"
#include "ui/text.h"

namespace launchlab {
namespace {

using Style = Series::Style;

struct VariedResource {
  QString title;
  double current;
  uint64_t step;
  uint64_t most;
  /// Sets the amount, and returns it in the axis's unit.
  std::function<double(cuda::LaunchOnCard&, uint64_t)> set;
};

Chart curve(const cuda::LaunchOnCard& launch, const VariedResource& resource) {
  Series line{"Occupancy", Style::Steps, colors().accent};
  double last = 0;
  for (uint64_t amount = resource.step; amount <= resource.most; amount += resource.step) {
    cuda::LaunchOnCard changed = launch;
    last = resource.set(changed, amount);
    line.add(last, cuda::occupancyOf(changed).fraction * 100);
  }
  const Series here{
      "This launch", Style::Here, colors().text, {resource.current}, {cuda::occupancyOf(launch).fraction * 100}};
  const double reach = std::max(last, resource.current);
  Chart chart{.x = {resource.title, std::pair(-0.04 * reach, 1.04 * reach)},
              .y = {"Occupancy (%)", std::pair(-6, 108)},
              .series = {line, here}};
  for (const double share : {0.0, 0.5, 1.0}) chart.x.labels[last * share] = commas(std::llround(last * share));
  for (const int percent : {0, 50, 100}) chart.y.labels[percent] = QString::number(percent);
  return chart;
}

Chart resourcesChart(const cuda::Occupancy& occupancy) {
  Chart chart{"What limits it",
              {"Blocks per SM that it allows", std::pair(0.0, occupancy.byBlockSlots * 1.05), {}, false, true},
              {.range = std::pair(-0.6, 3.6), .reversed = true}};
  Series limiting{"The limit", Style::Rows, colors().warning};
  Series others{"Has room", Style::Rows, blend(colors().accent, colors().base, 0.4)};
  double row = 0;
  for (const auto& [blocks, name] : {std::pair{occupancy.byThreads, "Threads"},
                                     {occupancy.byRegisters, "Registers"},
                                     {occupancy.byShared, "Shared memory"},
                                     {std::min(occupancy.byBlockSlots, occupancy.byBarriers), "Block slots"}}) {
    const QString amount = blocks == saturated ? "any" : commas(blocks);
    chart.y.labels[row] = QString("%1: %2").arg(name, amount);
    (blocks == occupancy.blocksPerSm ? limiting : others)
        .add(static_cast<double>(std::min(blocks, occupancy.byBlockSlots * 2)), row++, chart.y.labels.last());
  }
  chart.series = {others, limiting};
  return chart;
}

Chart wavesChart(const cuda::LaunchOnCard& launch, const cuda::Occupancy& occupancy) {
  constexpr uint64_t mostDrawn = 24;
  Chart chart{"Waves: none, since no block fits",
              {"Wave", {}, {}, false, true},
              {"Blocks", std::pair(0.0, std::max(1.0, occupancy.blocksPerWave * 1.08))}};
  const uint64_t blocks = volume(launch.config.grid);
  if (occupancy.blocksPerWave == 0 || blocks == 0) return chart;
  const uint64_t waves = ceilDiv(blocks, occupancy.blocksPerWave);
  const uint64_t tail = blocks - ((waves - 1) * occupancy.blocksPerWave);
  Series idle{"Room", Style::Columns, colors().line};
  Series busy{"Blocks", Style::Columns, colors().accent};
  for (uint64_t wave = waves - std::min(waves, mostDrawn) + 1; wave - 1 < waves; ++wave) {
    idle.add(static_cast<double>(wave), static_cast<double>(occupancy.blocksPerWave));
    busy.add(static_cast<double>(wave), static_cast<double>(wave == waves ? tail : occupancy.blocksPerWave));
  }
  chart.title = QString("%1; the last is %2% idle")
                    .arg(qt(counted(waves, "wave")))
                    .arg(100 - ceilDiv(tail * 100, occupancy.blocksPerWave));
  if (waves > mostDrawn) chart.x.title = QString("Wave (the last %1)").arg(mostDrawn);
  chart.x.range = {busy.x.first() - 0.7, std::max(busy.x.last(), 4.0) + 0.7};
  chart.series = {idle, busy};
  return chart;
}

}  // namespace

OccupancyView::OccupancyView(const Subject& subject)
    : View(subject),
      m_plots{new Plot("Occupancy by block size"), new Plot("Occupancy by shared memory"),
              new Plot("Occupancy by registers"), new Plot("Occupancy limits"), new Plot("Waves")} {
  markTelling();
  QLayout* curves = makeRow({{m_plots[0], 1}, {m_plots[1], 1}, {m_plots[2], 1}});
  addCells(content(), {m_summary, {curves, 1}, {makeRow({{m_plots[3], 1}, {m_plots[4], 1}}), 1}});
  redrawOn(m_check, &LiveCheck::checked);
  redrawOn(m_selection, &Selection::launchChosen);
}

QString OccupancyView::redraw() {
  const experiment::CheckedLaunch* checked = m_selection.launch();
  if (checked == nullptr) return "Mend the problem below to see the occupancy.";
  if (m_check.isCompiling()) return "Waiting for the compiler, which knows the kernel's registers…";
  const cuda::LaunchOnCard launch{checked->config, checked->facts, &m_check.setup().device};
  const cuda::Limits& limits = launch.limits();
  m_summary->setText(QString("%1 of an SM's %2 warp slots are filled: %3.")
                         .arg(checked->occupancy.warpsPerSm)
                         .arg(limits.threadsPerSm / warpSize)
                         .arg(qt(report::describeOccupancy(*checked))));

  m_plots[0]->setChart(curve(launch, {"Threads per block", static_cast<double>(launch.threads()), warpSize,
                                      limits.threadsPerBlock, [](cuda::LaunchOnCard& changed, uint64_t threads) {
                                        changed.config.block = {threads, 1, 1};
                                        return threads;
                                      }}));
  m_plots[1]->setChart(curve(launch, {"Dynamic shared (KiB)", launch.config.shared / 1024.0, 512,
                                      launch.sharedAllowed(), [](cuda::LaunchOnCard& changed, uint64_t bytes) {
                                        changed.config.shared = bytes;
                                        return bytes / 1024.0;
                                      }}));
  m_plots[2]->setChart(curve(launch, {"Registers per thread", static_cast<double>(launch.facts.registers), 1,
                                      limits.registersPerThread, [](cuda::LaunchOnCard& changed, uint64_t registers) {
                                        changed.facts.registers = registers;
                                        return registers;
                                      }}));
  m_plots[3]->setChart(resourcesChart(checked->occupancy));
  m_plots[4]->setChart(wavesChart(launch, checked->occupancy));
  return {};
}

}  // namespace launchlab
