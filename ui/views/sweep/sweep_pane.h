#pragma once

#include "ui/views/sweep/sweep_scene.h"
#include "ui/views/timing_pane.h"

class QComboBox;
class QPlainTextEdit;
class QPushButton;

namespace launchlab {

class CompareBar;
class FileActions;
class Plot;
class SweepTableView;

/// The sweep shown, as a curve, a heat map, time against occupancy or a table.
class SweepPane : public TimingPane {
 public:
  SweepPane(Workbench& bench, FileActions& files, std::function<void()> redrawSoon);

  QString redraw() override;

 private:
  enum class Presentation : uint8_t { Curve, HeatMap, Occupancy, Table };

  void buildCodeRow();
  void enable(Presentation presentation, bool enabled);
  void offerAxes(const SweepRecord& record);
  void drawPlot(const SweepScene& scene, Presentation presentation);
  void describe(const SweepScene& scene);
  void showCode(const QString& code);
  void useTheBest();
  void load(size_t point);

  Workbench& m_bench;
  Sweeper& m_sweeper;
  QComboBox* m_presentation;
  QComboBox* m_across;
  QComboBox* m_up;
  QLabel* m_against;
  QLabel* m_and;
  QLabel* m_summary;
  QPushButton* m_resume;
  QPushButton* m_useBest;
  QPushButton* m_save;
  QWidget* m_codeRow;
  QPlainTextEdit* m_code;
  Plot* m_plot;
  SweepTableView* m_table;
  QLabel* m_warnings;
  QLabel* m_origin;
  CompareBar* m_compare;
  /// What the point numbers on screen refer to. The sweep may since have grown.
  std::shared_ptr<const SweepResult> m_drawn;
  std::vector<std::optional<size_t>> m_cellPoints;
  /// The sweep whose best point's code was asked for.
  int m_codeFor = 0;
};

}  // namespace launchlab
