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
      m_bar(new StepBar(debugger, *m_code, *m_arrays)) {
  markTelling();
  m_code->focusProxy()->setAccessibleName("Code being stepped");
  content()->setSpacing(3);
  addCells(content(), {m_bar,
                       m_status,
                       {makeSplit(Qt::Vertical, makeSplit(Qt::Horizontal, m_code, m_variables, 47),
                                  makeSplit(Qt::Horizontal, makeTimelinePane(), m_arrays, 47), 53),
                        1}});

  connect(&m_debugger, &Debugger::recorded, this, &View::redrawNow);
  connect(&m_debugger, &Debugger::moved, this, &View::redrawNow);
  connect(m_bar, &StepBar::refused, m_status, &QLabel::setText);
  connect(&m_verdict, &CurrentVerdict::changed, this, &DebugView::followChange);
  connect(&m_selection, &Selection::launchChosen, this, &DebugView::followChange);
  connect(&m_selection, &Selection::findingChosen, this, [this](const Finding& finding, const QString& view) {
    if (view == "Debug") m_debugger.follow(finding);
  });
}

QWidget* DebugView::makeTimelinePane() {
  QComboBox* rows = makeChooser("Timeline's rows", {"The block's warps", "This warp's lanes"});
  connect(rows, &QComboBox::activated, this,
          [this](int row) { m_timeline->showRows(static_cast<Timeline::Rows>(row)); });
  QLabel* key = unwrapped(makeLabel("height: active lanes   ▏barrier   ┈ waiting", LabelStyle::Muted));
  key->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
  connect(rows, &QComboBox::activated, key, [key](int row) {
    key->setText(row == 0 ? "height: active lanes   ▏barrier   ┈ waiting" : "grey: idle while other lanes run");
  });
  m_otherOrder->setCheckable(true);
  connect(m_otherOrder, &QPushButton::clicked, this, [this](bool backwards) {
    m_debugger.runWarpsBackwards(backwards);
    redrawNow();
  });
  return layOut(new QWidget, makeColumn({makeRow({rows, {key, 1}, m_otherOrder}), {m_timeline, 1}, m_race}, 2));
}

void DebugView::showEvent(QShowEvent* event) {
  if (!m_verdict.hidesDiagnosis() && !m_programs.lacksDraft()) m_debugger.catchUp();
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
  showCode();
  m_bar->display();
  m_variables->display();
  m_arrays->display();
  m_timeline->display();
  m_status->setText(isBusy ? "Recording…" : describeStep());
  setOrHide(m_race, describeRace());
  const std::optional<engine::RacePair>& race = m_debugger.race();
  const auto warpOf = [&](size_t party) { return m_shown->steps()[race.value().moments.at(party).step].warp; };
  m_otherOrder->setVisible(m_debugger.query().warpsBackwards || (race && warpOf(0) != warpOf(1)));
  m_otherOrder->setChecked(m_debugger.query().warpsBackwards);
  return {};
}

void DebugView::showCode() {
  const cuda::Sources& sources = m_debugger.run()->sources;
  const engine::SourceLine& line = m_shown->lineOf(m_debugger.step());
  const auto header = sources.headers.find(line.file);
  m_code->display(qt(line.file), header != sources.headers.end() ? header->second : sources.text, Language::Cuda,
                  false);
  m_code->annotate({}, {});
  m_code->pointAt(line.line);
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
  if (guilty && guilty->step == m_debugger.step())
    text += m_debugger.finding().value_or(Finding{}).kind == FindingKind::UnwrittenOutput
                ? " The finding begins here: nothing writes the next element."
                : " The finding happens here.";
  if (m_debugger.finding() && !guilty) text += " The finding does not show in this recording.";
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
