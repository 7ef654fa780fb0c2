#pragma once

#include "ui/views/view.h"

class QComboBox;
class QGridLayout;
class QTreeWidget;

namespace launchlab {

class Plot;

/// One output of the latest run against what it should hold.
class CorrectnessView : public View {
 public:
  explicit CorrectnessView(Workbench& bench);

 private:
  QString redraw() override;
  void listOutputs(const std::vector<OutputReport>& outputs);
  void listWorst(const OutputReport& output);

  QComboBox* m_outputs;
  QLabel* m_summary;
  Plot* m_values;
  Plot* m_map;
  Plot* m_errors;
  QTreeWidget* m_worst;
  QGridLayout* m_grid;
  int m_runShown = 0;
};

}  // namespace launchlab
