#pragma once

#include "ui/views/view.h"

class QButtonGroup;

namespace launchlab {

class FileActions;
class Sweeper;
class TimingPane;

/// The runs so far or a sweep, whichever came last; or why a launch takes its time, or two side by side.
class TimingView : public View {
 public:
  enum class Side : uint8_t { Runs, Sweep, Why, Compare };

  TimingView(const Subject& subject, Runs& runs, Sweeper& sweeper, FileActions& files);

  [[nodiscard]] Side side() const { return m_side; }
  void turnTo(Side side);
  /// By its button's text, in any case. False when there is none.
  bool turnTo(const QString& side);
  void choosePlot(const QString& plot) override;

 private:
  QString redraw() override;
  void addSwitch(TimingPane& pane);

  std::array<TimingPane*, 4> m_panes;
  /// Each pane has its own copy of the switch, since they share its row.
  QList<QButtonGroup*> m_switches;
  Side m_side = Side::Runs;
};

}  // namespace launchlab
