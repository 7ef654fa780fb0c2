#include "ui/panels/launch_pane.h"

#include <QApplication>
#include <QStyle>

#include "ui/classroom/backstage.h"
#include "ui/form/experiment_form.h"
#include "ui/panels/controls_panel.h"
#include "ui/panels/readings.h"
#include "ui/panels/scope_bar.h"
#include "ui/text.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/events.h"
#include "ui/widgets/layouts.h"

namespace launchlab {

LaunchPane::LaunchPane(const Subject& subject)
    : m_subject(subject),
      m_controls(aboveFormButton(subject, new ScopeBar(subject), new ControlsPanel(subject))),
      m_switch(makeToolButton({}, "Fold the controls", "Show or fold the launch's controls")) {
  layOut(this, makeColumn({m_controls}));
  QToolButton* close = makeToolButton("✕", "Put the controls away", "The View menu brings them back");
  close->setObjectName(backstage);
  for (QToolButton* button : {m_switch, close}) button->setAutoRaise(true);
  m_switch->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  m_line->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  layOut(m_title, makeRow({m_switch, m_mark, {m_line, 1}, close}, 3));

  // The labels' own shortcuts work only while they show.
  for (const QLabel* label : m_controls->findChildren<QLabel*>()) {
    if (label->buddy() == nullptr || QKeySequence::mnemonic(label->text()).isEmpty()) continue;
    m_shortcuts << m_title->addAction({}, QKeySequence::mnemonic(label->text()), this, [this, label] {
      foldForUser(false);
      label->buddy()->setFocus(Qt::ShortcutFocusReason);
    });
  }
  connect(close, &QToolButton::clicked, this, [this] { parentWidget()->close(); });
  connect(m_switch, &QToolButton::clicked, this, [this] { foldForUser(!isFolded()); });
  connect(&subject.documents, &Documents::opening, this, [this] { m_userWantsFolded.reset(); });
  connect(&subject.documents, &Documents::changed, this, [this] {
    if (m_controls->isAncestorOf(QApplication::focusWidget()) && !isFolded()) m_userWantsFolded = false;
  });
  connect(&subject.verdict, &CurrentVerdict::changed, this, &LaunchPane::refresh);
  connect(&subject.selection, &Selection::launchChosen, this, &LaunchPane::refresh);
  onRestyle(m_title, [this] { refresh(); });
  fold(false);
}

void LaunchPane::suggestFolding(bool folded, bool insists) {
  fold((folded && insists) || m_userWantsFolded.value_or(folded));
}

void LaunchPane::foldForUser(bool folded) {
  m_userWantsFolded = folded;
  fold(folded);
  emit foldedByUser();
}

void LaunchPane::fold(bool folded) {
  // Hiding would hand the focus on, perhaps to the code, where the next key would be an edit.
  if (QWidget* focused = QApplication::focusWidget(); folded && m_controls->isAncestorOf(focused))
    focused->clearFocus();
  m_controls->setHidden(folded);
  setMaximumHeight(folded ? 0 : QWIDGETSIZE_MAX);
  layout()->activate();
  m_switch->setArrowType(folded ? Qt::RightArrow : Qt::DownArrow);
  m_switch->setText("Launch");
  for (QAction* shortcut : m_shortcuts) shortcut->setEnabled(folded);
  refresh();
}

void LaunchPane::refresh() {
  const experiment::CheckedLaunch* launch = isFolded() ? m_subject.selection.launch() : nullptr;
  const bool isKnown = launch != nullptr && !m_subject.check.isOutOfDate() && !m_subject.programs.lacksDraft();
  const QString code = isKnown ? qt(launchAsCode(launch->kernel, launch->config)) : "";
  m_line->setText(code.mid(code.lastIndexOf("<<<")));
  m_line->setToolTip(isKnown ? plainToolTip(code) : "");
  m_mark->setVisible(isKnown && !m_subject.verdict.hidesDiagnosis());
  if (isKnown) showMark(m_mark, m_subject.check.prediction().status == engine::Status::Ok ? Mark::None : Mark::Bad);
  if (m_subject.check.prediction().status == engine::Status::Ok) m_mark->hide();
}

}  // namespace launchlab
