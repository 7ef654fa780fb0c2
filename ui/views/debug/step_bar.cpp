#include "ui/views/debug/step_bar.h"

#include <QMenu>

#include "ui/text.h"
#include "ui/widgets/layouts.h"

namespace launchlab {

using engine::Direction;

StepBar::StepBar(Debugger& debugger, const Selection& selection, const ArrayPane& arrays)
    : m_debugger(debugger),
      m_selection(selection),
      m_arrays(arrays),
      m_earlier(makeButton("Earlier steps", "This block is recorded a stretch at a time",
                           [&debugger] { debugger.turnStretch(Direction::Backwards); })),
      m_later(makeButton("Later steps", "This block is recorded a stretch at a time",
                         [&debugger] { debugger.turnStretch(Direction::Forwards); })) {
  QBoxLayout* row = makeRow(
      {makeRunButton("Back to", Direction::Backwards),
       makeStepButton("Back", "The warp's previous line", Qt::Key_F7, Direction::Backwards, false),
       makeStepButton("Step", "The warp's next line, also inside a call", Qt::Key_F8, Direction::Forwards, false),
       makeStepButton("Over", "The warp's next line in this function", Qt::Key_F10, Direction::Forwards, true),
       makeRunButton("Run to", Direction::Forwards), m_earlier, m_later, spring()},
      4);
  row->addWidget(unwrapped(makeLabel("block", LabelStyle::Muted)));
  for (size_t axis = 0; axis < m_block.size(); ++axis) {
    QSpinBox* box = m_block.at(axis) =
        named(QString("blockIdx.%1").arg(axisNames.at(axis)), new QSpinBox, "Which block to step through");
    box->setKeyboardTracking(false);
    row->addWidget(box);
    connect(box, &QSpinBox::valueChanged, this, [this, axis](int place) {
      Dim3 block = m_debugger.query().block;
      block.at(axis) = place;
      m_debugger.chooseBlock(block);
    });
  }
  m_warp->setPrefix("warp ");
  m_warp->setKeyboardTracking(false);
  row->addWidget(m_warp);
  connect(m_warp, &QSpinBox::valueChanged, this, [this](int warp) {
    if (m_debugger.playback() == nullptr) return;
    if (const auto moment = sameTimeIn(*m_debugger.playback(), m_debugger.step(), warp)) m_debugger.goTo(*moment);
  });
  layOut(this, row);
  for (QPushButton* button : findChildren<QPushButton*>())
    button->setMinimumWidth(button->fontMetrics().horizontalAdvance(button->text()) +
                            (button->menu() != nullptr ? 24 : 10));
}

QAction* StepBar::makeAction(const QString& text, const QKeySequence& keys, const QString& failure, Search search) {
  auto* action = new QAction(text, this);
  action->setShortcut(keys);
  addAction(action);
  connect(action, &QAction::triggered, this, [this, failure, search = std::move(search)] {
    if (m_debugger.playback() == nullptr) return;
    if (const std::optional<engine::Moment> moment = search(*m_debugger.playback(), m_debugger.step()))
      m_debugger.goTo(*moment);
    else
      emit refused(failure);
  });
  return action;
}

QPushButton* StepBar::makeStepButton(const QString& text, const QString& purpose, const QKeySequence& keys,
                                     Direction direction, bool stepsOver) {
  QAction* action = makeAction(text, keys,
                               direction == Direction::Forwards ? "This is the warp's last recorded line."
                                                                : "This is the warp's first recorded line.",
                               [direction, stepsOver](const engine::Playback& playback, uint32_t step) {
                                 return nextStep(playback, step, direction, stepsOver);
                               });
  QPushButton* button = makeButton(text, purpose + " (" + keys.toString() + ")", [action] { action->trigger(); });
  button->setAutoRepeat(true);
  return named(text == "Back" ? "Step back" : text, button);
}

QPushButton* StepBar::makeRunButton(const QString& text, Direction direction) {
  const bool isForwards = direction == Direction::Forwards;
  const QString when = isForwards ? "after this" : "before this";
  QPushButton* button = makeButton(text);
  button->setMenu(new QMenu(button));
  const auto add = [&](const QString& target, Qt::Key key, const QString& failure, Search search) {
    const QKeySequence keys = key == Qt::Key_unknown
                                  ? QKeySequence()
                                  : QKeySequence(QKeyCombination(isForwards ? Qt::NoModifier : Qt::ShiftModifier, key));
    button->menu()->addAction(makeAction(target, keys, failure, std::move(search)));
  };
  add("The line of the cursor", Qt::Key_F4,
      "Click a line of the code first. This warp does not run that one " + when + ".",
      [this, direction](const engine::Playback& playback, uint32_t step) -> std::optional<engine::Moment> {
        const std::optional<uint32_t> line = recordedLine(playback.recording(), m_selection.chosenLine());
        return line ? nextVisit(playback, step, *line, direction) : std::nullopt;
      });
  add("A barrier", Qt::Key_unknown, "This warp comes to no barrier " + when + ".",
      [direction](const engine::Playback& playback, uint32_t step) { return nextBarrier(playback, step, direction); });
  add("A write of the chosen element", Qt::Key_unknown,
      "Click an element of an array first. This block does not write that one " + when + ".",
      [this, direction](const engine::Playback& playback, uint32_t step) -> std::optional<engine::Moment> {
        const auto element = m_arrays.chosenElement();
        return element ? nextWrite(playback, step, element->first, element->second, direction) : std::nullopt;
      });
  add("The first NaN", Qt::Key_unknown, "This block makes no NaN.",
      [](const engine::Playback& playback, uint32_t /*step*/) { return firstNan(playback); });
  add("The finding", Qt::Key_unknown, "Click \"Step to it\" under a finding first.",
      [this](const engine::Playback& /*playback*/, uint32_t /*step*/) { return m_debugger.momentOfFinding(); });
  return button;
}

void StepBar::display() {
  const engine::Recording& recording = m_debugger.playback()->recording();
  const auto show = [](QSpinBox* box, uint64_t value, uint64_t count) {
    const QSignalBlocker quiet(box);
    if (const auto most = static_cast<int>(count - 1); box->maximum() != most) box->setMaximum(most);
    if (box->value() != static_cast<int>(value)) box->setValue(static_cast<int>(value));
  };
  for (size_t axis = 0; axis < m_block.size(); ++axis) {
    show(m_block.at(axis), m_debugger.query().block.at(axis), recording.grid.at(axis));
    m_block.at(axis)->setVisible(axis < axesUsed(recording.grid));
  }
  show(m_warp, recording.steps[m_debugger.step()].warp, m_debugger.playback()->warpCount());
  m_earlier->setVisible(recording.firstStep != 0);
  m_later->setVisible(recording.goesOn);
}

}  // namespace launchlab
