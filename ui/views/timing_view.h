#pragma once

#include "ui/views/view.h"

class QComboBox;
class QPushButton;

namespace launchlab {

class Plot;

/// Every run so far against the setting that changed, and where the latest one's time went.
class TimingView : public View {
 public:
  explicit TimingView(Workbench& bench);

 private:
  QString redraw() override;

  QLabel* m_summary;
  QComboBox* m_against;
  /// Empty while the axis follows whatever changed last.
  QString m_chosenSetting;
  QPushButton* m_pin;
  int m_latestRun = 0;
  Plot* m_history;
  Plot* m_steps;
  Plot* m_bandwidth;
};

}  // namespace launchlab
