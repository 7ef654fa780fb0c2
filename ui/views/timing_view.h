#pragma once

#include "ui/views/view.h"

class QButtonGroup;

namespace launchlab {

class FileActions;
class Sweeper;
class TimingPane;

/// The runs so far or a sweep, whichever came last, with a switch between them.
class TimingView : public View {
 public:
  enum class Side : uint8_t { Runs, Sweep };

  TimingView(const Subject& subject, Runs& runs, Sweeper& sweeper, FileActions& files);

  [[nodiscard]] Side side() const { return m_side; }
  void turnTo(Side side);
  void choosePlot(const QString& plot) override;

 private:
  QString redraw() override;
  void addSwitch(TimingPane& pane);

  std::array<TimingPane*, 2> m_panes;
  /// Each pane has its own copy of the switch, since they share its row.
  QList<QButtonGroup*> m_switches;
  Side m_side = Side::Runs;
};

}  // namespace launchlab
