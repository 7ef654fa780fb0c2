#include "ui/views/debug/debug_view.h"

#include <QSplitter>

#include "core/engine/debug/differences.h"
#include "core/report/debug_report.h"
#include "core/report/verdict.h"
#include "ui/text.h"

namespace launchlab {
namespace {

QSplitter* makeSplit(Qt::Orientation orientation, QWidget* first, QWidget* second, int percent) {
  auto* splitter = new QSplitter(orientation);
  splitter->addWidget(first);
  splitter->addWidget(second);
  splitter->setStretchFactor(0, percent);
  splitter->setStretchFactor(1, 100 - percent);
  splitter->setSizes({percent * 100, (100 - percent) * 100});
  return splitter;
}

QString threadIdxOf(const engine::Playback& playback, const engine::Moment& moment) {
  const Dim3& block = playback.recording().block;
  const Dim3 thread = coordinatesOf((playback.steps()[moment.step].warp * warpSize) + moment.lane.value_or(0), block);
  QStringList axes;
  for (size_t axis = 0; axis < axesUsed(block); ++axis) axes << QString::number(thread.at(axis));
  return axes.size() == 1 ? axes[0] : "(" + axes.join(", ") + ")";
}

}  // namespace

DebugView::DebugView(const Subject& subject, Debugger& debugger)
    : View(subject),
      m_debugger(debugger),
      m_variables(new VariablesTable(debugger)),
      m_arrays(new ArrayPane(debugger)),
      m_timeline(new Timeline(debugger)),
      m_bar(new StepBar(debugger, m_selection, *m_arrays)) {
  markTelling();
  setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  content()->setSpacing(3);
  addCells(content(),
           {m_bar,
            m_status,
            {makeSplit(Qt::Vertical, m_variables, makeSplit(Qt::Horizontal, makeTimelinePane(), m_arrays, 47), 45), 1},
            makeRow({{m_race, 1}, m_otherOrder})});

  for (const auto& [signal, hasMoved] : {std::pair{&Debugger::recorded, false}, {&Debugger::moved, true}})
    connect(&m_debugger, signal, this, [this, moved = hasMoved] {
      m_hasMoved = moved;
      redrawNow();
    });
  redrawOn(m_selection, &Selection::lineChosen);
  connect(m_bar, &StepBar::refused, m_status, &QLabel::setText);
  connect(&m_verdict, &CurrentVerdict::changed, this, &DebugView::followChange);
  connect(&m_selection, &Selection::launchChosen, this, &DebugView::followChange);
  connect(&m_selection, &Selection::findingChosen, this, [this](const Finding& finding, const QString& view) {
    if (view == "Debug") m_debugger.follow(finding);
  });
}

QWidget* DebugView::makeTimelinePane() {
  const QStringList keys{"▏barrier  ┈ waiting", "grey: idle"};
  QLabel* key = unwrapped(makeLabel(keys[0], LabelStyle::Muted));
  key->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  connect(m_rows, &QComboBox::currentIndexChanged, this, [this, key, keys](int row) {
    key->setText(keys[row]);
    m_timeline->showRows(static_cast<Timeline::Rows>(row));
  });
  m_otherOrder->setCheckable(true);
  connect(m_otherOrder, &QPushButton::clicked, this, [this](bool backwards) {
    m_debugger.runWarpsBackwards(backwards);
    redrawNow();
  });
  return layOut(new QWidget, makeColumn({makeRow({m_rows, {key, 1}}), {m_timeline, 1}}, 2));
}

void DebugView::choosePlot(const QString& plot) { m_rows->setCurrentIndex(plot == "lanes" ? 1 : 0); }

void DebugView::followSpot() {
  const Spot& spot = m_selection.spot();
  if (!spot.isChosen || spot.view == this || !spot.thread) return m_debugger.catchUp();
  m_debugger.follow({.buffer = spot.array,
                     .line = spot.line,
                     .block = coordinatesOf(spot.thread->block, spot.thread->grid),
                     .thread = coordinatesOf(spot.thread->thread, spot.thread->blockShape),
                     .index = spot.element});
}

void DebugView::showEvent(QShowEvent* event) {
  if (!m_verdict.hidesDiagnosis() && !m_programs.lacksDraft()) followSpot();
  redrawSoon();
  View::showEvent(event);
}

void DebugView::followChange() {
  if (isVisible() && !m_verdict.hidesDiagnosis() && !m_programs.lacksDraft()) m_debugger.catchUp();
  redrawSoon();
}

QString DebugView::redraw() {
  if (m_selection.launch() == nullptr || m_check.isOutOfDate())
    return "Mend the problem below to step through the kernel.";
  const engine::DebugRun* run = m_debugger.run();
  const bool isBusy = m_debugger.isBusy() || m_check.isCompiling();
  if (m_debugger.playback() == nullptr) {
    if (run == nullptr || isBusy) return "Recording a block on the simulator…";
    if (run->playback) return "This block runs no line of your code.";
    return "No thread of this block runs, so there is nothing to step through. " + qt(report::headline(run->result)) +
           ". " + qt(run->result.message);
  }
  if (std::exchange(m_shown, run->playback) != run->playback) {
    m_arrays->listArrays();
    m_timeline->showAll();
  }
  m_timeline->markLine(recordedLine(m_shown->recording(), m_selection.chosenLine()));
  m_bar->display();
  m_variables->display();
  m_arrays->display();
  m_timeline->display();
  if (!isBusy) pointAtStep();
  m_status->setText(isBusy ? "Recording…" : describeStep());
  setOrHide(m_race, describeRace());
  const std::optional<engine::RacePair>& race = m_debugger.race();
  const auto warpOf = [&](size_t party) { return m_shown->steps()[race.value().moments.at(party).step].warp; };
  m_otherOrder->setVisible(m_debugger.query().warpsBackwards || (race && warpOf(0) != warpOf(1)));
  m_otherOrder->setChecked(m_debugger.query().warpsBackwards);
  return {};
}

void DebugView::pointAtStep() {
  const engine::Recording& recording = m_shown->recording();
  const engine::SourceLine& line = m_shown->lineOf(m_debugger.step());
  Spot spot{.file = line.file,
            .line = line.line,
            .thread = SpotThread{recording.grid, recording.block, numberAt(m_debugger.query().block, recording.grid),
                                 static_cast<uint32_t>((recording.steps[m_debugger.step()].warp * warpSize) +
                                                       m_debugger.lane())},
            .isChosen = m_hasMoved,
            .view = this};
  m_arrays->describeUse(spot);
  m_selection.point(spot);
}

QString DebugView::describeStep() const {
  const engine::DebugStep& step = m_shown->steps()[m_debugger.step()];
  const int active = std::popcount(step.lanes);
  QString text = QString("%1 of warp %2 %3 line %4. Lane %5 is thread %6.")
                     .arg(active == warpSize ? "All lanes"
                                             : (active == 1 ? "Lane " : "Lanes ") + qt(report::lanesText(step.lanes)))
                     .arg(step.warp)
                     .arg(QString(active == 1 ? "is " : "are ") +
                          (step.has(engine::DebugStep::Resumes) ? "back from a call on" : "about to run"))
                     .arg(m_shown->lineOf(m_debugger.step()).line)
                     .arg(m_debugger.lane())
                     .arg(threadIdxOf(*m_shown, {m_debugger.step(), m_debugger.lane()}));
  const std::optional<engine::Moment>& guilty = m_debugger.momentOfFinding();
  const FindingKind kind = m_debugger.finding().value_or(Finding{}).kind;
  if (kind != FindingKind::None && !guilty) text += " The finding does not show in this recording.";
  if (kind != FindingKind::None && guilty && guilty->step == m_debugger.step())
    text += kind == FindingKind::UnwrittenOutput ? " The finding begins here: nothing writes the next element."
                                                 : " The finding happens here.";
  for (const std::string& note : notesOn(*m_debugger.run())) text += " " + qt(note);
  return text + " The order of warps is the simulator's, and the code is unoptimised (-G).";
}

QString DebugView::describeRace() const {
  const std::optional<engine::RacePair>& race = m_debugger.race();
  if (!race || !m_debugger.changeOfResult().empty()) return qt(m_debugger.changeOfResult());
  const auto deedOf = [&](size_t party) {
    return QString("%1 %2").arg(threadIdxOf(*m_shown, race->moments.at(party)),
                                race->writes.at(party) ? "writes" : "reads");
  };
  return QString("Thread %1 %2, and thread %3 it, with no barrier between.")
      .arg(deedOf(0), qt(nameOfElement(m_shown->recording().arrays[race->array], race->element)), deedOf(1));
}

}  // namespace launchlab
