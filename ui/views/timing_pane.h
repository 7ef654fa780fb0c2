#pragma once

#include <QWidget>

class QHBoxLayout;
class QLabel;
class QVBoxLayout;

namespace launchlab {

/// One side of the Timing view: a row of controls, a body or a hint in its place, and a footer.
class TimingPane : public QWidget {
 public:
  /// Returns what to say when the content no longer matches the controls, and otherwise nothing.
  QString refresh();
  /// Puts the switch between the panes at the start of the top row.
  void takeSwitch(QWidget* control);

 protected:
  TimingPane();

  /// Returns what to do to fill the pane when it has nothing to show, and otherwise nothing.
  virtual QString redraw() = 0;
  void setStaleNotice(const QString& notice) { m_staleNotice = notice; }
  [[nodiscard]] QHBoxLayout* controls() const { return m_controls; }
  [[nodiscard]] QVBoxLayout* body() const { return m_body; }
  [[nodiscard]] QHBoxLayout* footer() const { return m_footer; }

 private:
  QHBoxLayout* m_top;
  QHBoxLayout* m_controls;
  QVBoxLayout* m_body;
  QHBoxLayout* m_footer;
  QLabel* m_hint;
  QString m_staleNotice;
};

}  // namespace launchlab
