#pragma once

#include <QListWidget>

#include "ui/plots/plot.h"
#include "ui/views/limits_map.h"
#include "ui/views/view.h"
#include "ui/widgets/choosers.h"

namespace launchlab {

/// Where the launch stands among those that work, and which cards accept it.
class LimitsView : public View {
 public:
  LimitsView(const Subject& subject, Machine& machine);

 private:
  QString redraw() override;
  void listCards(const experiment::CheckedLaunch& launch);
  void moveTo(int column, int row);

  QComboBox* m_across = makeChooser("Map across", settingNames());
  QComboBox* m_up = makeChooser("Map up", settingNames());
  /// The axes follow the failure until the user chooses them or clicks the map.
  bool m_axesSettled = false;
  std::vector<SettingScale> m_scales;
  Plot* m_plot = new Plot("Limits map");
  QLabel* m_cardsTitle = makeLabel({}, LabelStyle::Bold);
  QListWidget* m_cards = named("Cards", new QListWidget);
};

}  // namespace launchlab
