#pragma once

#include <QScrollArea>

#include "ui/model/launch_edits.h"
#include "ui/model/workbench.h"

class QCheckBox;
class QComboBox;
class QGridLayout;
class QLabel;
class QSpinBox;

namespace launchlab {

class Indicator;
class SettingRow;

/// The chosen launch's settings, each with the indicator that judges it.
class ControlsPanel : public QScrollArea {
 public:
  explicit ControlsPanel(Workbench& bench);
  [[nodiscard]] QSize sizeHint() const override;

 private:
  Indicator* addSetting(const QString& title, const QString& name, SettingRow* row);
  QWidget* makeRareSettings();
  void connectExtent(SettingRow* row, Extent extent, const QString& label);
  void connectSwitch(QCheckBox* box, const char* key);
  void refresh();
  void refreshChooser();
  void refreshSettings(const LaunchPlan& launch);

  Workbench& m_bench;
  QGridLayout* m_layout;
  QComboBox* m_chooser;
  QLabel* m_code;
  SettingRow* m_block;
  SettingRow* m_grid;
  SettingRow* m_shared;
  SettingRow* m_cluster;
  QCheckBox* m_optIn;
  QCheckBox* m_cooperative;
  QSpinBox* m_carveout;
  /// In the order of Readings.
  std::vector<Indicator*> m_indicators;
};

}  // namespace launchlab
