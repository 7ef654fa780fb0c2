#include "ui/views/timing_view.h"

#include <QButtonGroup>

#include "ui/views/runs_pane.h"
#include "ui/views/sweep/sweep_pane.h"
#include "ui/views/why/compare_pane.h"
#include "ui/views/why/why_pane.h"

namespace launchlab {

TimingView::TimingView(const Subject& subject, Runs& runs, Sweeper& sweeper, FileActions& files)
    : View(subject),
      m_panes{new RunsPane(subject, runs, [this] { redrawSoon(); }),
              new SweepPane(subject, sweeper, files, [this] { redrawSoon(); }), new WhyPane(subject, runs, sweeper),
              new ComparePane(subject, runs, sweeper, [this] { redrawSoon(); })} {
  for (TimingPane* pane : m_panes) {
    addSwitch(*pane);
    content()->addWidget(pane);
    pane->hide();  // until it is drawn, all its parts would ask for room at once
  }
  redrawOn(m_check, &LiveCheck::checked);
  redrawOn(m_selection, &Selection::launchChosen);
  redrawOn(m_programs, &Programs::changed);
  redrawOn(runs, &Runs::changed);
  redrawOn(sweeper, &Sweeper::changed);
  connect(&sweeper, &Sweeper::cameForward, this, [this] { turnTo(Side::Sweep); });
  connect(&runs, &Runs::finished, this, [this] {
    if (m_side == Side::Sweep) turnTo(Side::Runs);
  });
  connect(&m_documents, &Documents::opened, this, [this, &sweeper] {
    if (sweeper.shown() == nullptr && m_side == Side::Sweep) turnTo(Side::Runs);
  });
}

void TimingView::addSwitch(TimingPane& pane) {
  auto* group = new QButtonGroup(this);
  QBoxLayout* row = makeRow({}, 0);
  for (const auto& [side, text, name] : {std::tuple{Side::Runs, "Runs", "Show the runs"},
                                         {Side::Sweep, "Sweep", "Show the sweep"},
                                         {Side::Why, "Why", "Show why it takes its time"},
                                         {Side::Compare, "Compare", "Show two side by side"}}) {
    QToolButton* button = makeToolButton(text, name, name);
    button->setCheckable(true);
    connect(button, &QToolButton::toggled, button,
            [button](bool isChosen) { button->setStyleSheet(isChosen ? "font-weight: bold" : ""); });
    group->addButton(button, static_cast<int>(side));
    row->addWidget(button);
  }
  pane.takeSwitch(layOut(new QWidget, row, {0, 0, 8, 0}));
  m_switches << group;
  connect(group, &QButtonGroup::idClicked, this, [this](int side) {
    turnTo(static_cast<Side>(side));
    m_switches[side]->button(side)->setFocus();
  });
}

void TimingView::choosePlot(const QString& plot) {
  redrawNow();
  static_cast<SweepPane*>(m_panes[1])->present(plot);
  redrawNow();
}

void TimingView::turnTo(Side side) {
  m_side = side;
  redrawNow();
}

bool TimingView::turnTo(const QString& side) {
  for (QAbstractButton* button : m_switches[0]->buttons()) {
    if (button->text().compare(side, Qt::CaseInsensitive) != 0) continue;
    turnTo(static_cast<Side>(m_switches[0]->id(button)));
    return true;
  }
  return false;
}

QString TimingView::redraw() {
  const int side = static_cast<int>(m_side);
  for (QButtonGroup* group : m_switches) group->button(side)->setChecked(true);
  for (TimingPane* pane : m_panes)
    if (pane != m_panes[side]) pane->hide();
  m_panes[side]->show();
  setStaleNotice(m_panes[side]->refresh());
  return {};
}

}  // namespace launchlab
