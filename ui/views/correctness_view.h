#pragma once

#include <QTreeWidget>

#include "ui/plots/plot.h"
#include "ui/views/view.h"
#include "ui/widgets/choosers.h"

namespace launchlab {

/// One output of the latest run against what it should hold.
class CorrectnessView : public View {
 public:
  CorrectnessView(const Subject& subject, const Runs& runs);

 private:
  QString redraw() override;
  void listOutputs(const std::vector<engine::OutputReport>& outputs);
  void listWorst(const engine::OutputReport& output);

  const Runs& m_runs;
  QComboBox* m_outputs = makeChooser("Output");
  QLabel* m_summary = named("Correctness summary", makeLabel());
  Plot* m_values = new Plot("Output against the reference");
  Plot* m_map = new Plot("Map of elements");
  Plot* m_errors = new Plot("Distribution of errors");
  QTreeWidget* m_worst = named("Worst elements", new QTreeWidget);
  QGridLayout* m_grid = new QGridLayout;
  int m_runShown = 0;
};

}  // namespace launchlab
