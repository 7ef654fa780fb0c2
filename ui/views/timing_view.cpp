#include "ui/views/timing_view.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QToolButton>

#include "ui/views/runs_pane.h"
#include "ui/views/sweep/sweep_pane.h"

namespace launchlab {

TimingView::TimingView(Workbench& bench, FileActions& files)
    : View(bench),
      m_panes{new RunsPane(bench, [this] { redrawSoon(); }), new SweepPane(bench, files, [this] { redrawSoon(); })} {
  for (TimingPane* pane : m_panes) {
    addSwitch(*pane);
    content()->addWidget(pane);
    pane->hide();  // until it is drawn, all its parts would ask for room at once
  }
  const Sweeper& sweeper = bench.sweeper();
  connect(&sweeper, &Sweeper::changed, this, &TimingView::redrawSoon);
  connect(&sweeper, &Sweeper::cameForward, this, [this] { turnTo(Side::Sweep); });
  connect(&bench, &Workbench::runFinished, this, [this] { turnTo(Side::Runs); });
  connect(&bench, &Workbench::opened, this, [this, &sweeper] {
    if (sweeper.shown() == nullptr) turnTo(Side::Runs);
  });
}

void TimingView::addSwitch(TimingPane& pane) {
  auto* group = new QButtonGroup(this);
  auto* row = new QHBoxLayout(new QWidget);
  row->setContentsMargins(0, 0, 8, 0);
  row->setSpacing(0);
  for (const auto& [side, name] : {std::pair{Side::Runs, "Runs"}, {Side::Sweep, "Sweep"}}) {
    auto* button = new QToolButton;
    button->setText(name);
    button->setAccessibleName(QString("Show the ") + QString(name).toLower());
    button->setCheckable(true);
    group->addButton(button, static_cast<int>(side));
    row->addWidget(button);
  }
  pane.takeSwitch(row->parentWidget());
  m_switches << group;
  connect(group, &QButtonGroup::idClicked, this, [this](int side) {
    turnTo(static_cast<Side>(side));
    m_switches[side]->button(side)->setFocus();
  });
}

void TimingView::turnTo(Side side) {
  m_side = side;
  redrawSoon();
  catchUp();
}

QString TimingView::redraw() {
  const int side = static_cast<int>(m_side);
  for (QButtonGroup* group : m_switches) group->button(side)->setChecked(true);
  m_panes[1 - side]->hide();
  m_panes[side]->show();
  setStaleNotice(m_panes[side]->refresh());
  return {};
}

}  // namespace launchlab
