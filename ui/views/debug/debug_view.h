#pragma once

#include "ui/views/debug/step_bar.h"
#include "ui/views/debug/timeline.h"
#include "ui/views/debug/variables_table.h"
#include "ui/views/view.h"

namespace launchlab {

/// Steps through one block, either way: the code, a warp's variables, the block's timeline and an array.
class DebugView : public View {
 public:
  DebugView(const Subject& subject, Debugger& debugger);

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  QWidget* makeTimelinePane();
  void followChange();
  QString redraw() override;
  void showCode();
  [[nodiscard]] QString describeStep() const;
  [[nodiscard]] QString describeRace() const;

  Debugger& m_debugger;
  CodePane* m_code = new CodePane;
  VariablesTable* m_variables;
  ArrayPane* m_arrays;
  Timeline* m_timeline;
  StepBar* m_bar;
  QLabel* m_status = named("Debugger status", makeLabel());
  QLabel* m_race = named("Race", makeLabel());
  QPushButton* m_otherOrder = makeButton("In the other order", "Record the block again, with its last warp first");
  /// What the panes were last set up for.
  std::shared_ptr<const engine::Playback> m_shown;
};

}  // namespace launchlab
