#pragma once

#include "core/cuda/launch/occupancy.h"
#include "ui/plots/chart.h"

namespace launchlab {

/// A launch setting that a map can run along.
enum class Setting : uint8_t { BlockX, BlockY, BlockZ, GridX, GridY, GridZ, Shared };
QStringList settingNames();

/// The two that best show why this launch fails, or else block x and shared memory.
std::pair<Setting, Setting> tellingSettings(const cuda::LaunchOnCard& launch);

/// The values of one setting that a map's cells stand for.
class SettingScale {
 public:
  SettingScale(Setting setting, const cuda::LaunchOnCard& launch, int cellsWanted);

  [[nodiscard]] int count() const { return m_count; }
  [[nodiscard]] uint64_t valueAt(int cell) const;
  /// Grids are drawn by their logarithm, and shared memory in KiB.
  [[nodiscard]] double coordinateOf(uint64_t value) const;
  [[nodiscard]] Axis axis() const;
  uint64_t& in(LaunchConfig& config) const;

 private:
  [[nodiscard]] bool isGrid() const { return m_setting >= Setting::GridX && m_setting <= Setting::GridZ; }

  Setting m_setting;
  uint64_t m_step = 1;
  int m_count = 0;
};

/// Every combination of two settings, coloured by occupancy or by the rule that it breaks.
Chart limitsChart(const cuda::LaunchOnCard& launch, const SettingScale& across, const SettingScale& up);

}  // namespace launchlab
