#pragma once

#include <QObject>

#include "ui/model/workbench.h"

namespace launchlab {

class MainWindow;

/// Takes the window to the view that shows what matters, when an experiment opens, a run ends or a finding is clicked.
class Guide : public QObject {
 public:
  Guide(Workbench& bench, MainWindow& window);

  /// From now on it leaves the view alone.
  void keepView() { m_viewKept = true; }
  /// While a story's step sets up the window, it neither changes the view nor runs a sample unasked.
  void standAside(bool aside);
  void showWhatMatters();

 private:
  void show(const QString& view);
  void afterOpening();
  void afterARun();
  void showProgram();

  Workbench& m_bench;
  MainWindow& m_window;
  bool m_viewKept = false;
  bool m_standsAside = false;
  /// The experiment that was opened has not been checked with its compiled kernel yet.
  bool m_awaitsVerdict = false;
  bool m_ranUnasked = false;
  int m_runReplayed = 0;
};

}  // namespace launchlab
