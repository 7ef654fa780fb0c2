#pragma once

#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

namespace launchlab {

/// One side of the Timing view: a row of controls, a body or a hint in its place, and a footer.
class TimingPane : public QWidget {
 public:
  /// Returns what to say when the content no longer matches the controls, and otherwise nothing.
  QString refresh();
  /// Puts the switch between the panes at the start of the top row.
  void takeSwitch(QWidget* control) { m_top->insertWidget(0, control); }

 protected:
  TimingPane();

  /// Returns what to do to fill the pane when it has nothing to show, and otherwise nothing.
  virtual QString redraw() = 0;
  void setStaleNotice(const QString& notice) { m_staleNotice = notice; }
  [[nodiscard]] QBoxLayout* controls() const { return m_controls; }
  [[nodiscard]] QBoxLayout* body() const { return m_body; }
  [[nodiscard]] QBoxLayout* footer() const { return m_footer; }

 private:
  QBoxLayout* m_controls = makeRow({});
  QBoxLayout* m_top = makeRow({{layOut(new QWidget, m_controls), 1}, spring()});
  QBoxLayout* m_body = makeColumn({});
  QBoxLayout* m_footer = makeRow({});
  QLabel* m_hint = makeHint();
  QString m_staleNotice;
};

}  // namespace launchlab
