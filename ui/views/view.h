#pragma once

#include <QTimer>
#include <QWidget>

#include "ui/model/workbench.h"

class QLabel;
class QVBoxLayout;

namespace launchlab {

inline constexpr const char* staleRunNotice = "Stale: the settings have changed since this run. Press Run.";

/// A tab that follows the workbench. It redraws only while visible, and after the indicators have.
class View : public QWidget {
 public:
  /// Does now what is waiting for the timer.
  void catchUp();

 protected:
  explicit View(Workbench& bench);

  /// Returns what to do to fill the view when it has nothing to show, and otherwise nothing.
  virtual QString redraw() = 0;
  void redrawSoon();
  /// It gives a failure's cause away, so it is covered while the diagnosis is hidden.
  void markTelling() { m_telling = true; }
  /// Says above the content that the run shown no longer matches the controls.
  void markStale(bool stale);
  /// Says this there instead; nothing when it is empty.
  void setStaleNotice(const QString& notice);

  [[nodiscard]] Workbench& bench() const { return m_bench; }
  [[nodiscard]] QVBoxLayout* content() const { return m_content; }
  void showEvent(QShowEvent* event) override;

 private:
  Workbench& m_bench;
  QVBoxLayout* m_content;
  QLabel* m_stale;
  QLabel* m_hint;
  QTimer m_timer;
  bool m_outOfDate = true;
  bool m_telling = false;
};

}  // namespace launchlab
