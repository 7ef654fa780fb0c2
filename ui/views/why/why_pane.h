#pragma once

#include "ui/model/subject.h"
#include "ui/plots/plot.h"
#include "ui/views/timing_pane.h"

class QTreeWidget;

namespace launchlab {

class Sweeper;

/// Why the launch in the controls takes its time, by its latest run or by its point in the sweep.
class WhyPane : public TimingPane {
 public:
  WhyPane(const Subject& subject, const Runs& runs, const Sweeper& sweeper);

 private:
  struct Explained {
    const engine::Profile* profile = nullptr;
    std::optional<double> measured;
    QString origin;
    QString staleNotice;
  };

  QString redraw() override;
  [[nodiscard]] Explained explained() const;
  void listLines(const engine::Profile& profile);

  Subject m_subject;
  const Runs& m_runs;
  const Sweeper& m_sweeper;
  std::vector<engine::CostlyLine> m_listed;
  QLabel* m_limit = named("What limits it", makeLabel({}, LabelStyle::Bold));
  QLabel* m_suggestion = named("Change worth trying", selectable(makeLabel()));
  Plot* m_roofline = new Plot("Roofline");
  Plot* m_busy = new Plot("How busy each part is");
  QTreeWidget* m_lines;
  QLabel* m_basis = named("Basis of the reasons", selectable(makeLabel({}, LabelStyle::Muted)));
};

}  // namespace launchlab
