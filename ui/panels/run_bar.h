#pragma once

#include <QAction>
#include <QToolBar>

#include "ui/model/workbench.h"

class QComboBox;
class QLabel;
class QProgressBar;

namespace launchlab {

/// The card, Run, Sweep and Stop, and what is going on.
class RunBar : public QToolBar {
 public:
  explicit RunBar(Workbench& bench);

  /// A trace with no launch to judge has no use for a card, and nothing to run.
  void showCard(bool shown) { m_card->setVisible(shown); }
  /// Its tip names the first of its keys.
  QAction* addButton(const QString& text, const QList<QKeySequence>& keys);

  [[nodiscard]] QAction* runAction() const { return m_run; }
  [[nodiscard]] QAction* sweepAction() const { return m_sweep; }
  [[nodiscard]] QAction* stopAction() const { return m_stop; }

 private:
  void refresh();
  void listDevices();
  [[nodiscard]] QString note() const;

  Workbench& m_bench;
  QComboBox* m_chooser;
  std::vector<Device> m_devices;
  QAction* m_card;
  QAction* m_run;
  QAction* m_sweep;
  QAction* m_stop;
  QProgressBar* m_bar;
  QAction* m_progress;
  QLabel* m_note;
};

}  // namespace launchlab
