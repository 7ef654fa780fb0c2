#pragma once

#include <QSpinBox>

#include "ui/views/debug/array_pane.h"

namespace launchlab {

/// The debugger's buttons and keys, and its choice of block and warp.
class StepBar : public QWidget {
  Q_OBJECT

 public:
  /// The line to run to is the code's cursor's, and the element the one that was clicked.
  StepBar(Debugger& debugger, const Selection& selection, const ArrayPane& arrays);

  void display();

 signals:
  /// There is no such step, for this reason.
  void refused(const QString& reason);

 private:
  using Search = std::function<std::optional<engine::Moment>(const engine::Playback&, uint32_t)>;

  QAction* makeAction(const QString& text, const QKeySequence& keys, const QString& failure, Search search);
  QPushButton* makeStepButton(const QString& text, const QString& purpose, const QKeySequence& keys,
                              engine::Direction direction, bool stepsOver);
  QPushButton* makeRunButton(const QString& text, engine::Direction direction);

  Debugger& m_debugger;
  const Selection& m_selection;
  const ArrayPane& m_arrays;
  std::array<QSpinBox*, 3> m_block{};
  QSpinBox* m_warp = named("Warp", new QSpinBox, "Which of the block's warps, each of 32 threads");
  QPushButton* m_earlier;
  QPushButton* m_later;
};

}  // namespace launchlab
