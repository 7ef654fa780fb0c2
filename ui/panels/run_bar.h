#pragma once

#include <QToolBar>

#include "ui/model/workbench.h"

class QComboBox;
class QLabel;

namespace launchlab {

/// The card, Run and Stop, and what is going on.
class RunBar : public QToolBar {
 public:
  explicit RunBar(Workbench& bench);

  [[nodiscard]] QAction* runAction() const { return m_run; }
  [[nodiscard]] QAction* stopAction() const { return m_stop; }

 private:
  void refresh();
  void listDevices();
  [[nodiscard]] QString note() const;

  Workbench& m_bench;
  QComboBox* m_chooser;
  std::vector<Device> m_devices;
  QAction* m_run;
  QAction* m_stop;
  QAction* m_progress;
  QLabel* m_note;
};

}  // namespace launchlab
