#include "ui/classroom/classroom.h"

#include <QAbstractSpinBox>
#include <QApplication>
#include <QKeyEvent>
#include <QMenu>
#include <QTableView>

#include "ui/guide.h"
#include "ui/main_window.h"
#include "ui/panels/run_bar.h"

namespace launchlab {
namespace {

/// Fields double and halve with Page Up and Page Down, and code and tables scroll.
bool usesPageKeys(const QWidget& widget) {
  return widget.testAttribute(Qt::WA_InputMethodEnabled) || widget.inherits("QsciScintilla") ||
         qobject_cast<const QAbstractSpinBox*>(&widget) != nullptr ||
         qobject_cast<const QTableView*>(&widget) != nullptr;
}

}  // namespace

Classroom::Classroom(MainWindow& window)
    : m_window(window),
      m_player(window),
      m_presentation(window, m_player),
      m_hide(window.runBar().addButton("&Hide the diagnosis", {Qt::Key_F9})),
      m_present(window.runBar().addButton("&Present", {Qt::Key_F11})) {
  m_hide->setCheckable(true);
  m_present->setCheckable(true);
  Workbench& bench = window.bench();
  connect(m_hide, &QAction::triggered, &bench.verdict, &CurrentVerdict::hideDiagnosis);
  connect(m_present, &QAction::triggered, this, [this](bool on) { present(on); });
  connect(&bench.verdict, &CurrentVerdict::diagnosisSwitched, this, &Classroom::followDiagnosis);
  QApplication::instance()->installEventFilter(this);
  refreshSwitches();
}

void Classroom::addActionsTo(QMenu* menu) { menu->addActions({m_present, m_hide}); }

void Classroom::refreshSwitches() {
  const bool hidden = m_window.bench().verdict.hidesDiagnosis();
  m_hide->setChecked(hidden);
  m_hide->setIconText(hidden ? "Diagnosis hidden" : "Hide diagnosis");
  m_present->setChecked(isPresenting());
  m_present->setIconText(isPresenting() ? "Leave (F11)" : "Present");
}

void Classroom::followDiagnosis() {
  refreshSwitches();
  if (m_window.bench().documents.current() != nullptr) m_window.guide().showWhatMatters();
}

void Classroom::present(bool on, bool fillsScreen) {
  if (on)
    m_presentation.start(fillsScreen);
  else
    m_presentation.end();
  refreshSwitches();
}

void Classroom::prepareToClose() {
  present(false);
  m_player.putEditsBack();
}

bool Classroom::handleKey(const QWidget& receiver, const QKeyEvent& key) {
  if ((key.modifiers() & ~Qt::KeypadModifier) != 0 ||
      (usesPageKeys(receiver) && !(isPresenting() && receiver.inherits("QTableView"))))
    return false;
  // While work is under way, Escape is Stop's shortcut and never comes here.
  if (key.key() == Qt::Key_Escape && isPresenting()) {
    present(false);
    return true;
  }
  if ((key.key() != Qt::Key_PageUp && key.key() != Qt::Key_PageDown) || m_player.stepCount() == 0) return false;
  if (!key.isAutoRepeat()) m_player.goTo(m_player.position() + (key.key() == Qt::Key_PageDown ? 1 : -1));
  return true;
}

bool Classroom::eventFilter(QObject* watched, QEvent* event) {
  if (event->type() == QEvent::WindowActivate && watched == &m_window) m_player.reload();
  if (event->type() != QEvent::KeyPress || !watched->isWidgetType()) return false;
  // A key that the focused widget ignores comes here again for each of its parents.
  const QWidget* receiver = QApplication::focusWidget() != nullptr ? QApplication::focusWidget() : &m_window;
  const bool isOurs = static_cast<QWidget*>(watched)->window() == &m_window && !QApplication::activePopupWidget();
  return isOurs && handleKey(*receiver, *static_cast<QKeyEvent*>(event));
}

}  // namespace launchlab
