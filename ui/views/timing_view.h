#pragma once

#include "ui/views/view.h"

class QButtonGroup;

namespace launchlab {

class FileActions;
class TimingPane;

/// The runs so far or a sweep, whichever came last, with a switch between them.
class TimingView : public View {
 public:
  TimingView(Workbench& bench, FileActions& files);

 private:
  enum class Side : uint8_t { Runs, Sweep };

  QString redraw() override;
  void addSwitch(TimingPane& pane);
  void turnTo(Side side);

  std::array<TimingPane*, 2> m_panes;
  /// Each pane has its own copy of the switch, since they share its row.
  QList<QButtonGroup*> m_switches;
  Side m_side = Side::Runs;
};

}  // namespace launchlab
