#pragma once

#include "ui/model/subject.h"
#include "ui/plots/plot.h"
#include "ui/views/timing_pane.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/choosers.h"

namespace launchlab {

/// Every run so far against the setting that changed, and where the latest one's time went.
class RunsPane : public TimingPane {
 public:
  RunsPane(const Subject& subject, Runs& runs, const std::function<void()>& redrawSoon);

 private:
  QString redraw() override;

  Subject m_subject;
  const Runs& m_runs;
  QLabel* m_summary = named("Timing summary", makeLabel({}, LabelStyle::Bold));
  QComboBox* m_against = makeChooser("Plot against");
  /// Empty while the axis follows whatever changed last.
  QString m_chosenSetting;
  QPushButton* m_pin = makeButton("Pin", "Keep the latest run as a line to compare with, also in other experiments");
  int m_latestRun = 0;
  Plot* m_history = new Plot("Time of every run");
  Plot* m_steps = new Plot("Upload, kernel and download");
  Plot* m_busy = new Plot("Busiest parts");
  QLabel* m_basis = named("Basis of the estimate", makeLabel({}, LabelStyle::Muted));
};

}  // namespace launchlab
