#pragma once

#include "ui/views/limits_map.h"
#include "ui/views/view.h"

class QComboBox;
class QListWidget;

namespace launchlab {

class Plot;

/// Where the launch stands among those that work, and which cards accept it.
class LimitsView : public View {
 public:
  explicit LimitsView(Workbench& bench);

 private:
  QString redraw() override;
  void listCards(const CheckedLaunch& launch);
  void moveTo(int column, int row);

  QComboBox* m_across;
  QComboBox* m_up;
  /// The axes follow the failure until the user chooses them or clicks the map.
  bool m_axesSettled = false;
  std::vector<SettingScale> m_scales;
  Plot* m_plot;
  QLabel* m_cardsTitle;
  QListWidget* m_cards;
};

}  // namespace launchlab
