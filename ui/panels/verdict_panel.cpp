#include "ui/panels/verdict_panel.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMenu>

#include "core/cuda/launch/cuda_error.h"
#include "core/engine/run/find_cause.h"
#include "core/report/repeats.h"
#include "core/report/verdict.h"
#include "ui/findings.h"
#include "ui/model/debugger.h"
#include "ui/model/landing.h"
#include "ui/model/symptoms.h"
#include "ui/text.h"
#include "ui/views/source/source_marks.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/events.h"

namespace launchlab {
namespace {

constexpr size_t mostFindingsShown = 12;

QToolButton* makeLink(const QString& words, const std::function<void()>& action) {
  QToolButton* button = makeToolButton(words, words);
  button->setAutoRaise(true);
  button->setCursor(Qt::PointingHandCursor);
  QFont font;
  font.setUnderline(true);
  button->setFont(font);
  QPalette palette = button->palette();
  palette.setColor(QPalette::ButtonText, colors().accent);
  button->setPalette(palette);
  QObject::connect(button, &QToolButton::clicked, button, action);
  return button;
}

}  // namespace

VerdictPanel::VerdictPanel(const Subject& subject, Runs& runs, const Runner& runner, const Sweeper& sweeper)
    : m_documents(subject.documents),
      m_check(subject.check),
      m_verdict(subject.verdict),
      m_selection(subject.selection),
      m_programs(subject.programs),
      m_programRuns(subject.programRuns),
      m_launches(subject.launches),
      m_editor(subject.editor),
      m_runs(runs),
      m_runner(runner),
      m_sweeper(sweeper) {
  QLayout* heading = makeRow({{m_icon, 0, Qt::AlignTop}, {makeColumn({m_headline, m_explanation}, 2), 1}});
  scrollOver(this, makeColumn({heading, m_findings, spring()}));
  widget()->setBackgroundRole(QPalette::Base);
  setFocusPolicy(Qt::NoFocus);
  connect(&m_verdict, &CurrentVerdict::changed, this, &VerdictPanel::refresh);
  connect(&m_selection, &Selection::launchChosen, this, &VerdictPanel::refresh);
  connect(&runner, &Runner::runningChanged, this, &VerdictPanel::refresh);
  onRestyle(this, [this] { refresh(); });
}

void VerdictPanel::setPresenting(bool presenting) {
  m_presenting = presenting;
  refresh();
}

QString VerdictPanel::aboutPrediction(const engine::Result& result) const {
  const bool isWhole = m_programs.scope() == Programs::Scope::Whole;
  if (isWhole && result.status <= engine::Status::Stopped)
    return "This comes from the draft alone. Press Run to build the whole program with nvcc.";
  if (result.status <= engine::Status::Stopped) return {};
  if (m_check.experiment() && m_check.experiment()->recorded)
    return "This is a prediction, from what the watched kernel needed.";
  if (result.runRequested)
    return m_check.setup().device.detected() ? "A host overrun is diagnosed, never performed."
                                             : "This is a prediction: nothing was run.";
  if (m_runner.isRunning() && !m_sweeper.isSweeping()) return "This is a prediction; the run is under way.";
  if (isWhole) return "This is a prediction, from reading the source. Press Run to build and run the program.";
  if (m_runs.latest() != nullptr) return "This is a prediction; the last run is stale. Press Run to try it.";
  return result.status != engine::Status::Ok
             ? "This is a prediction. Press Run to try it."
             : "This is a prediction, about the launch alone. Press Run to try it and check the output.";
}

QString VerdictPanel::explanation(const engine::Result& result) const {
  if (result.program || m_verdict.isOfProgram())
    return (m_programs.withoutFolder(qt(result.message)) + "\n" + qt(report::verificationSummary(result))).trimmed();
  QStringList sentences;
  if (result.cudaError && *result.cudaError != cuda::cuda_error::success) {
    const bool disagrees = result.origin != engine::Origin::Prediction && result.status == engine::Status::Rejected &&
                           result.predictedError != result.cudaError;
    sentences << QString("CUDA %1 calls this %2%3.")
                     .arg(m_check.setup().runtime)
                     .arg(qt(*result.cudaError),
                          disagrees ? "; the prediction was " + qt(result.predictedError.value_or("a crash")) : "");
  }
  sentences << qt(result.message) << qt(report::verificationSummary(result));
  if (const auto timing = result.execution.timings.find(m_selection.launchIndex());
      timing != result.execution.timings.end())
    sentences << "Measured " + qt(report::describeTiming(timing->second)) + ".";
  if (const auto estimate = result.execution.estimates.find(m_selection.launchIndex());
      estimate != result.execution.estimates.end())
    sentences << "About " + qt(report::describeEstimate(estimate->second, result.estimatedSize)) + ".";
  if (result.origin == engine::Origin::Prediction) sentences << aboutPrediction(result);
  sentences.removeAll("");
  return sentences.join(' ');
}

void VerdictPanel::refresh() {
  if (m_documents.current() == nullptr) return;
  const engine::Result& result = m_verdict.shown();
  const bool isOfRun = m_programRuns.standingResult() != nullptr;
  const bool undecided =
      !isOfRun && m_check.isCompiling() && result.status == engine::Status::Ok && !result.runRequested;
  // A draft lacks the program's other sources and the host's headers, so nvcc may well build what it cannot.
  const bool failsToCompile = !isOfRun && m_check.program() && !m_check.program()->failure.empty();
  const bool onlyDraftFails = failsToCompile && m_programs.scope() == Programs::Scope::Whole;
  const Mark mark = onlyDraftFails ? Mark::Info : markOf(result);
  m_icon->setPixmap(markIcon(undecided ? Mark::Waiting : mark).pixmap(fontMetrics().height() * 3 / 2));
  m_headline->setText(undecided ? "Waiting for the compiler…"
                                : qt(m_verdict.hidesDiagnosis() ? symptomHeadline(result) : report::headline(result)));
  if (failsToCompile)
    m_headline->setText(onlyDraftFails ? "The kernel does not compile apart from its program"
                                       : "The kernel does not compile");
  m_explanation->setText(undecided && !m_verdict.hidesDiagnosis() ? "No limit is broken so far." : explanation(result));
  const bool findingSaysIt = result.status > engine::Status::Stopped && hasError(result.findings);
  m_explanation->setVisible(!findingSaysIt || !m_presenting);

  clearLayout(m_findings);
  addNextStep(result);
  if (const auto complaint = placeOfComplaint(m_documents.current(), result.message))
    m_findings->addLayout(makeLinks(*complaint));
  addFindings(result);
}

void VerdictPanel::addFindings(const engine::Result& result) {
  size_t shown = 0;
  const auto isElsewhere = [this](const Finding& finding) {
    return !m_verdict.isOfProgram() && finding.launch.value_or(m_selection.launchIndex()) != m_selection.launchIndex();
  };
  Findings findings = withoutRepeats(result.findings);
  std::erase_if(findings,
                [&](const Finding& finding) { return isElsewhere(finding) && finding.severity == Severity::Advice; });
  for (const Finding& finding : report::findingsOnce(findings, result))
    if (shown++ < mostFindingsShown) addFinding(finding, isElsewhere(finding));
  for (Finding waived : report::findingsOnce(result.waived, result)) {
    waived.severity = Severity::Advice;
    waived.message.insert(0, "(waived) ");
    if (shown++ < mostFindingsShown) addFinding(waived, isElsewhere(waived));
  }
  if (shown > mostFindingsShown)
    m_findings->addWidget(makeLabel(QString("and %1 more").arg(shown - mostFindingsShown), LabelStyle::Muted));
}

void VerdictPanel::addNextStep(const engine::Result& result) {
  if (m_verdict.hidesDiagnosis()) {
    QPushButton* reveal = makeButton("Reveal", "Show the diagnosis (F9)", [this] { m_verdict.hideDiagnosis(false); });
    return m_findings->addWidget(reveal, 0, Qt::AlignLeft);
  }
  if (m_verdict.isOfProgram()) return;
  const bool gaveUp = result.status == engine::Status::Stopped && !m_check.setup().device.detected();
  if (m_runner.isRunning() || (!gaveUp && !engine::lacksCause(result))) return;
  QPushButton* button =
      makeButton(gaveUp ? "Simulate a spread of the blocks" : "Find the cause",
                 gaveUp ? "Quick, but it cannot verify the output" : "Replay it on the simulator, with every check");
  connect(button, &QPushButton::clicked, &m_runs, gaveUp ? &Runs::runPartially : &Runs::findCause);
  m_findings->addWidget(button, 0, Qt::AlignLeft);
}

void VerdictPanel::addFinding(const Finding& finding, bool nameTheKernel) {
  QString place = qt(report::placeOf(finding));
  if (place.isEmpty() && nameTheKernel) place = "In " + qt(m_check.plan()->findLaunch(*finding.launch)->kernel);
  if (m_verdict.isOfProgram()) place = qt(report::whereItHappened(finding, m_verdict.shown()));
  QLabel* message = named(qt(nameOf(finding.kind)), selectable(makeLabel()));
  setProse(*message, (place.isEmpty() ? "" : place + ": ") + qt(finding.message));
  QLabel* icon = showMark(new QLabel, markOf(finding.severity));
  icon->setFixedWidth(fontMetrics().height() * 3 / 2);
  icon->setAlignment(Qt::AlignRight);

  QBoxLayout* column = makeColumn({message}, 4);
  if (!finding.fixes.empty()) column->addLayout(makeFixes(finding.fixes));
  if (!m_presenting) column->addLayout(makeLinks(finding));
  m_findings->addLayout(makeRow({{icon, 0, Qt::AlignTop}, {column, 1}}));
}

QLayout* VerdictPanel::makeFixes(const std::vector<Fix>& fixes) {
  std::vector<Fix> usable;
  for (Fix fix : fixes) {
    if (m_verdict.isOfProgram()) fix.edits.clear();
    if (!fix.edits.empty() || !fix.sourceEdits.empty()) usable.push_back(std::move(fix));
  }
  const auto applying = [this](const Fix& fix) { return [this, fix] { m_editor.apply(fix); }; };
  const auto tipOf = [](const Fix& fix) {
    return plainToolTip(fix.sourceEdits.empty() ? qt(fix.code) : describeEdits(fix.sourceEdits));
  };
  const Fix& best = usable.empty() ? fixes.front() : usable.front();
  const auto copy = [code = qt(best.code)] { QGuiApplication::clipboard()->setText(code); };
  QBoxLayout* row = makeRow({});
  if (usable.empty()) {
    QBoxLayout* words = makeColumn({named("Fix by hand", makeLabel("Fix: " + qt(best.label), LabelStyle::Muted))}, 2);
    if (!best.code.empty())
      words->addWidget(named("Code of the fix", selectable(makeLabel(qt(best.code), LabelStyle::Code))));
    row->addLayout(words, 1);
  } else {
    row->addWidget(
        named("Fix: " + qt(best.label), makeButton(plainLabel(qt(best.label)), tipOf(best), applying(best))));
  }
  if (!best.code.empty())
    row->addWidget(makeButton("Copy the code", plainToolTip(qt(best.code)), copy), 0, Qt::AlignTop);

  if (usable.size() > 1) {
    QPushButton* others = makeButton("Other fixes");
    others->setMenu(new QMenu(others));
    others->menu()->setToolTipsVisible(true);
    for (const Fix& fix : std::span(usable).subspan(1))
      others->menu()->addAction(plainLabel(qt(fix.label)), this, applying(fix))->setToolTip(tipOf(fix));
    row->addWidget(others);
  }
  row->addStretch();
  return row;
}

void VerdictPanel::stepIntoLaunch(Finding finding) {
  const int launch = std::exchange(finding.launch, 0).value_or(0);
  m_launches.choose(launch, [this, finding] {
    m_selection.chooseFinding(finding, "Debug");
    m_runs.run();  // or its findings would go just as they are needed
  });
}

QLayout* VerdictPanel::makeLinks(const Finding& finding) {
  QBoxLayout* row = makeRow({});
  const auto link = [&](const QString& words, const Finding& target, const QString& view) {
    row->addWidget(makeLink(words, [this, target, view] { m_selection.chooseFinding(target, view); }));
  };
  for (const std::optional<int>& line :
       {finding.line, finding.otherLine != finding.line ? finding.otherLine : std::nullopt}) {
    Finding there = m_verdict.isOfProgram() ? Finding{.file = finding.file} : finding;
    there.line = line;
    if (line) link(QString("Show line %1").arg(*line), there, "Source");
  }
  if (m_verdict.isOfProgram()) {
    if (finding.launch && hasAMoment(finding))
      row->addWidget(makeLink("Step to it", [this, finding] { stepIntoLaunch(finding); }));
    if (finding.launch && finding.severity != Severity::Advice)
      row->addWidget(
          makeLink("Experiment with this launch", [this, launch = *finding.launch] { m_launches.choose(launch); }));
    row->addStretch();
    return row;
  }
  const std::optional<Finding> located = locatedInMemory(finding, m_verdict.shown());
  if (hasAMoment(located.value_or(finding))) link("Step to it", located.value_or(finding), "Debug");
  if (located) link("Show the element", finding, "Memory");
  const QString view = viewForFinding(finding, m_verdict.shown());
  if (view != "Source" && view != "Memory" && finding.kind != FindingKind::Baseline)
    link("Show in " + view, finding, view);
  row->addStretch();
  return row;
}

}  // namespace launchlab
