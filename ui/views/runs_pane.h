#pragma once

#include "ui/model/workbench.h"
#include "ui/views/timing_pane.h"

class QComboBox;
class QPushButton;

namespace launchlab {

class Plot;

/// Every run so far against the setting that changed, and where the latest one's time went.
class RunsPane : public TimingPane {
 public:
  RunsPane(Workbench& bench, const std::function<void()>& redrawSoon);

 private:
  QString redraw() override;

  Workbench& m_bench;
  QLabel* m_summary;
  QComboBox* m_against;
  /// Empty while the axis follows whatever changed last.
  QString m_chosenSetting;
  QPushButton* m_pin;
  int m_latestRun = 0;
  Plot* m_history;
  Plot* m_steps;
  Plot* m_bandwidth;
  QLabel* m_basis;
};

}  // namespace launchlab
