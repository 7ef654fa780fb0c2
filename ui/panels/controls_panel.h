#pragma once

#include <QCheckBox>
#include <QScrollArea>
#include <QSpinBox>

#include "ui/model/launch_edits.h"
#include "ui/model/subject.h"
#include "ui/panels/setting_row.h"
#include "ui/widgets/choosers.h"
#include "ui/widgets/indicator.h"

namespace launchlab {

/// The chosen launch's settings, each with the indicator for its limit.
class ControlsPanel : public QScrollArea {
 public:
  explicit ControlsPanel(const Subject& subject);
  [[nodiscard]] QSize sizeHint() const override;

 private:
  Indicator* addSetting(const QString& title, const QString& name, SettingRow* row);
  QWidget* makeRareSettings();
  /// Of the chosen launch.
  void edit(const char* key, const std::string& toml, const QString& label, bool merges);
  void connectExtent(SettingRow* row, Extent extent, const QString& label);
  void connectSwitch(QCheckBox* box, const char* key);
  void refresh();
  void refreshChooser();
  void refreshSettings(const experiment::LaunchPlan& launch);

  Subject m_subject;
  QGridLayout* m_layout = new QGridLayout;
  QComboBox* m_chooser = makeNarrowChooser("Launch", 0);
  QLabel* m_code = named("Launch as code", selectable(unwrapped(makeLabel({}, LabelStyle::Code))));
  SettingRow* m_block = new SettingRow("Block", 3);
  SettingRow* m_grid = new SettingRow("Grid", 3);
  SettingRow* m_shared = new SettingRow("Shared", 1);
  SettingRow* m_cluster = new SettingRow("Cluster", 3, false);
  QCheckBox* m_optIn = named("Opt in", new QCheckBox("opt in"),
                             "Raise the kernel's limit on dynamic shared memory, as cudaFuncSetAttribute does");
  QCheckBox* m_cooperative = named("Cooperative", new QCheckBox("Cooperative launch"));
  QSpinBox* m_carveout = named("Carve-out", new QSpinBox);
  /// In the order of Readings.
  std::vector<Indicator*> m_indicators;
};

}  // namespace launchlab
