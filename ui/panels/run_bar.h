#pragma once

#include <QAction>
#include <QProgressBar>
#include <QToolBar>

#include "ui/model/workbench.h"
#include "ui/widgets/choosers.h"
#include "ui/widgets/labels.h"

namespace launchlab {

/// The card, Run, Sweep and Stop, and what is going on.
class RunBar : public QToolBar {
 public:
  explicit RunBar(Workbench& bench);

  /// Call it when the user's own cards or the room for its text have changed.
  void refresh();
  /// A trace with no launch to check has no use for a card, and nothing to run.
  void showCard(bool shown);
  /// Its tip names the first of its keys.
  QAction* addButton(const QString& text, const QList<QKeySequence>& keys);

  [[nodiscard]] QAction* runAction() const { return m_run; }
  [[nodiscard]] QAction* sweepAction() const { return m_sweep; }
  [[nodiscard]] QAction* stopAction() const { return m_stop; }

 private:
  void listDevices();
  void nameRun();
  [[nodiscard]] QString note() const;

  Workbench& m_bench;
  QComboBox* m_chooser = makeChooser("Device");
  std::vector<cuda::Device> m_devices;
  QAction* m_card;
  QAction* m_run;
  QAction* m_sweep;
  QAction* m_stop;
  QProgressBar* m_bar = named("Progress", new QProgressBar);
  QAction* m_progress;
  QLabel* m_note = named("Status", makeLabel({}, LabelStyle::Muted));
};

}  // namespace launchlab
