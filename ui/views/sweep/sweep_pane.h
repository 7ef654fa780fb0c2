#pragma once

#include <QPlainTextEdit>

#include "ui/model/subject.h"
#include "ui/plots/plot.h"
#include "ui/views/sweep/sweep_scene.h"
#include "ui/views/timing_pane.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/choosers.h"

namespace launchlab {

class CompareBar;
class FileActions;
class SweepTableView;

/// The sweep shown, as a curve, a heat map, time against occupancy or a table.
class SweepPane : public TimingPane {
 public:
  SweepPane(const Subject& subject, Sweeper& sweeper, FileActions& files, std::function<void()> redrawSoon);

  QString redraw() override;
  /// By the name in its chooser, in any case.
  void present(const QString& name);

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

  const CurrentVerdict& m_verdict;
  SourceEditor& m_editor;
  Sweeper& m_sweeper;
  QComboBox* m_presentation = makeChooser("Show the sweep as", {"Curve", "Heat map", "Occupancy", "Table"});
  QComboBox* m_across = makeChooser("Sweep across");
  QComboBox* m_up = makeChooser("Sweep up");
  QLabel* m_against = new QLabel("over");
  QLabel* m_and = new QLabel("and");
  QLabel* m_summary = named("Sweep summary", makeLabel({}, LabelStyle::Bold));
  QPushButton* m_resume = makeButton("Resume", "Try the points that this sweep has not");
  QPushButton* m_useBest =
      makeButton("Use the best", "Put the best point in the controls, and show its launch as code");
  QPushButton* m_save = makeButton("Save…", "Save the sweep to reopen it, or export it as CSV or T4");
  QWidget* m_codeRow = new QWidget;
  QPlainTextEdit* m_code = named("Best launch as code", new QPlainTextEdit);
  Plot* m_plot = new Plot("Sweep plot");
  QLabel* m_warnings = named("Sweep warnings", makeLabel());
  QLabel* m_origin = named("Sweep origin", makeLabel({}, LabelStyle::Muted));
  SweepTableView* m_table;
  CompareBar* m_compare;
  /// What the point numbers on screen refer to. The sweep may since have grown.
  std::shared_ptr<const engine::SweepResult> m_drawn;
  QStringList m_axes;
  std::vector<std::optional<size_t>> m_cellPoints;
  /// The sweep whose best point's code was asked for.
  int m_codeFor = 0;
};

}  // namespace launchlab
