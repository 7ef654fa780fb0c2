#pragma once

#include "ui/views/debug/step_bar.h"
#include "ui/views/debug/timeline.h"
#include "ui/views/debug/variables_table.h"
#include "ui/views/view.h"

namespace launchlab {

/// Steps through one block, either way: a warp's variables, the block's timeline and an array.
class DebugView : public View {
 public:
  DebugView(const Subject& subject, Debugger& debugger);

  void choosePlot(const QString& plot) override;

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  QWidget* makeTimelinePane();
  void followChange();
  QString redraw() override;
  void followSpot();
  void pointAtStep();
  [[nodiscard]] QString describeStep() const;
  [[nodiscard]] QString describeRace() const;

  Debugger& m_debugger;
  VariablesTable* m_variables;
  ArrayPane* m_arrays;
  Timeline* m_timeline;
  StepBar* m_bar;
  QComboBox* m_rows = makeChooser("Timeline's rows", {"Warps", "Lanes"});
  QLabel* m_status = named("Debugger status", makeLabel());
  QLabel* m_race = named("Race", makeLabel());
  QPushButton* m_otherOrder = makeButton("In the other order", "Record the block again, with its last warp first");
  /// Whether the user has moved since the recording came.
  bool m_hasMoved = false;
  /// What the panes were last set up for.
  std::shared_ptr<const engine::Playback> m_shown;
};

}  // namespace launchlab
