#pragma once

#include "core/report/comparison.h"
#include "ui/model/subject.h"
#include "ui/views/timing_pane.h"
#include "ui/widgets/choosers.h"

class QTreeWidget;

namespace launchlab {

class Sweeper;

/// Two runs or two sweeps side by side: what differs, and which lines account for it.
class ComparePane : public TimingPane {
 public:
  ComparePane(const Subject& subject, const Runs& runs, const Sweeper& sweeper,
              const std::function<void()>& redrawSoon);

 private:
  QString redraw() override;
  /// Oldest first. A run stands for its number, and a sweep for minus its own.
  [[nodiscard]] Choices choices() const;
  /// Throws an InputError.
  [[nodiscard]] report::ComparedSide sideOf(const QComboBox& chooser) const;
  void display(const report::Comparison& comparison);

  Subject m_subject;
  const Runs& m_runs;
  const Sweeper& m_sweeper;
  QComboBox* m_first = makeNarrowChooser("Compare A", 10);
  QComboBox* m_second = makeNarrowChooser("Compare B", 10);
  /// Invalid while they follow the latest two.
  QVariant m_chosenFirst;
  QVariant m_chosenSecond;
  QLabel* m_headline = named("Comparison", selectable(makeLabel({}, LabelStyle::Bold)));
  QTreeWidget* m_differences;
  QTreeWidget* m_lines;
};

}  // namespace launchlab
