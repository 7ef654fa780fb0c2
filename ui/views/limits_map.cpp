#include "ui/views/limits_map.h"

#include <bit>
#include <cmath>

#include "core/cuda/launch/rules.h"
#include "ui/text.h"
#include "ui/theme.h"

namespace launchlab {
namespace {

constexpr int occupancyShades = 17;

struct Refusal {
  std::vector<FindingKind> kinds;
  const char* meaning;
};

const std::vector<Refusal>& refusals() {
  static const std::vector<Refusal> all{
      {{FindingKind::BlockThreads, FindingKind::BlockDim, FindingKind::LaunchBounds}, "block too large"},
      {{FindingKind::SharedOptIn}, "needs opt-in"},
      {{FindingKind::SharedLimit}, "too much shared memory"},
      {{FindingKind::Registers}, "too many registers"},
      {{FindingKind::GridDim}, "grid too large"},
      {{}, "another rule"}};
  return all;
}

QList<QColor> mapPalette() {
  const Colors theme = colors();
  QList<QColor> palette;
  for (int shade = 0; shade < occupancyShades; ++shade)
    palette << blend(theme.base, theme.accent, 0.12 + (0.88 * shade / (occupancyShades - 1)));
  for (const QColor& color : {theme.bad, QColor(0xF0E442), theme.purple, QColor(0x6B4A2B), theme.warning, theme.muted})
    palette << blend(color, theme.base, 0.25);
  return palette;
}

std::optional<Finding> firstError(const cuda::LaunchOnCard& launch) {
  for (Finding& finding : cuda::brokenRules(launch))
    if (finding.isError()) return std::move(finding);
  return std::nullopt;
}

int colorIndexOf(const cuda::LaunchOnCard& launch) {
  const std::optional<Finding> error = firstError(launch);
  if (!error) return static_cast<int>(std::lround(cuda::occupancyOf(launch).fraction * (occupancyShades - 1)));
  const auto found = std::find_if(refusals().begin(), refusals().end(), [&](const Refusal& refusal) {
    return refusal.kinds.empty() || std::count(refusal.kinds.begin(), refusal.kinds.end(), error->kind) != 0;
  });
  return occupancyShades + static_cast<int>(found - refusals().begin());
}

}  // namespace

QStringList settingNames() { return {"Block x", "Block y", "Block z", "Grid x", "Grid y", "Grid z", "Shared memory"}; }

std::pair<Setting, Setting> tellingSettings(const cuda::LaunchOnCard& launch) {
  const LaunchConfig& config = launch.config;
  if (launch.sharedBytes() > launch.limits().sharedPerBlock) return {Setting::BlockX, Setting::Shared};
  for (uint8_t axis = 0; axis < 3; ++axis)
    if (config.grid[axis] > launch.limits().grid[axis]) return {Setting::BlockX, static_cast<Setting>(3 + axis)};
  if (config.block[2] > launch.limits().block[2]) return {Setting::BlockX, Setting::BlockZ};
  if (config.cooperative) return {Setting::BlockX, Setting::GridX};
  return {Setting::BlockX, config.block[1] > 1 ? Setting::BlockY : Setting::Shared};
}

SettingScale::SettingScale(Setting setting, const cuda::LaunchOnCard& launch, int cellsWanted) : m_setting(setting) {
  LaunchConfig config = launch.config;
  const uint64_t current = std::min(in(config), uint64_t{1} << 40);
  const cuda::Limits& limits = launch.limits();
  if (isGrid()) {
    m_count = std::bit_width(std::max(current, limits.grid[static_cast<size_t>(setting) - 3])) + 3;
    return;
  }
  // Far enough to show the limit, given what the block's other axes take.
  in(config) = 1;
  const uint64_t limit = setting == Setting::Shared
                             ? limits.sharedPerBlockOptIn
                             : limits.threadsPerBlock / std::clamp<uint64_t>(volume(config.block), 1, 32);
  const uint64_t most = std::max(limit, current) * 5 / 4;
  m_step = std::bit_ceil(ceilDiv(most, cellsWanted));
  m_count = static_cast<int>(ceilDiv(most, m_step));
}

uint64_t SettingScale::valueAt(int cell) const {
  if (isGrid()) return uint64_t{1} << cell;
  return m_step * (m_setting == Setting::Shared ? cell : cell + 1);
}

double SettingScale::coordinateOf(uint64_t value) const {
  if (isGrid()) return std::log2(std::max<uint64_t>(value, 1));
  return static_cast<double>(value) / (m_setting == Setting::Shared ? 1024 : 1);
}

Axis SettingScale::axis() const {
  const double half = (coordinateOf(valueAt(1)) - coordinateOf(valueAt(0))) / 2;
  const char* unit = m_setting == Setting::Shared ? " (dynamic, KiB)" : " (threads)";
  Axis axis{settingNames()[static_cast<int>(m_setting)] + (isGrid() ? " (blocks)" : unit),
            std::pair(std::min(0.0, coordinateOf(valueAt(0)) - half), coordinateOf(valueAt(m_count - 1)) + half)};
  const int stride = static_cast<int>(std::bit_ceil(ceilDiv(m_count, 7)));
  const bool startsAtOneStep = !isGrid() && m_setting != Setting::Shared;
  for (int cell = startsAtOneStep ? stride - 1 : 0; cell < m_count; cell += stride)
    axis.labels[coordinateOf(valueAt(cell))] =
        m_setting == Setting::Shared ? QString::number(coordinateOf(valueAt(cell))) : commas(valueAt(cell));
  return axis;
}

uint64_t& SettingScale::in(LaunchConfig& config) const {
  const auto index = static_cast<size_t>(m_setting);
  if (m_setting == Setting::Shared) return config.shared;
  return isGrid() ? config.grid[index - 3] : config.block[index];
}

Chart limitsChart(const cuda::LaunchOnCard& launch, const SettingScale& across, const SettingScale& up) {
  const auto launchAt = [launch, across, up, device = *launch.device](int column, int row) {
    cuda::LaunchOnCard there{launch.config, launch.facts, &device};
    across.in(there.config) = across.valueAt(column);
    up.in(there.config) = up.valueAt(row);
    return there;
  };
  const auto first = [](const SettingScale& scale) { return scale.coordinateOf(scale.valueAt(0)); };
  const auto step = [&](const SettingScale& scale) { return scale.coordinateOf(scale.valueAt(1)) - first(scale); };
  CellMap map{across.count(), up.count(), first(across), step(across), first(up), step(up), mapPalette()};
  for (int row = 0; row < map.rows; ++row)
    for (int column = 0; column < map.columns; ++column) map.cells << colorIndexOf(launchAt(column, row));
  map.describe = [launchAt](int column, int row) {
    const cuda::LaunchOnCard there = launchAt(column, row);
    const std::optional<Finding> error = firstError(there);
    return qt(launchAsCode("", there.config)) + "\n" +
           (error ? qt(error->message)
                  : QString("%1% occupancy").arg(cuda::occupancyOf(there).fraction * 100, 0, 'f', 0));
  };

  Chart chart{.x = across.axis(), .y = up.axis()};
  chart.legend = {{map.palette[2], "launches, low occupancy"}, {map.palette[occupancyShades - 1], "full occupancy"}};
  for (int i = 0; i < std::ssize(refusals()); ++i)
    if (map.cells.contains(occupancyShades + i))
      chart.legend << LegendEntry{map.palette[occupancyShades + i], refusals()[i].meaning};
  LaunchConfig config = launch.config;
  chart.series = {{"This launch",
                   Series::Style::Here,
                   colors().text,
                   {across.coordinateOf(across.in(config))},
                   {up.coordinateOf(up.in(config))}}};
  // Room for the marker when it sits on an edge.
  chart.y.range->first -= (chart.y.range->second - chart.y.range->first) * 0.03;
  chart.map = std::move(map);
  return chart;
}

}  // namespace launchlab
