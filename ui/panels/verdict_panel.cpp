#include "ui/panels/verdict_panel.h"

#include <QBoxLayout>
#include <QClipboard>
#include <QGuiApplication>
#include <QMenu>

#include "core/cuda/launch/cuda_error.h"
#include "core/engine/run/find_cause.h"
#include "core/report/repeats.h"
#include "core/report/verdict.h"
#include "ui/classroom/backstage.h"
#include "ui/findings.h"
#include "ui/model/sweeper.h"
#include "ui/model/symptoms.h"
#include "ui/panels/finding_links.h"
#include "ui/text.h"
#include "ui/views/source/source_marks.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/labels.h"

namespace launchlab {
namespace {

constexpr size_t mostFindingsShown = 12;

QHBoxLayout* besideIcon(QLabel* icon, QLayout* text) {
  auto* row = new QHBoxLayout;
  row->addWidget(icon, 0, Qt::AlignTop);
  row->addLayout(text, 1);
  return row;
}

}  // namespace

VerdictPanel::VerdictPanel(Workbench& bench)
    : m_bench(bench),
      m_icon(new QLabel),
      m_headline(makeLabel("Looking for GPUs…", LabelStyle::Bold)),
      m_explanation(makeLabel({}, LabelStyle::Muted)),
      m_findings(new QVBoxLayout) {
  m_icon->setAccessibleName("Verdict's mark");
  m_headline->setAccessibleName("Verdict");
  m_explanation->setAccessibleName("Explanation");
  m_explanation->setTextInteractionFlags(Qt::TextSelectableByMouse);
  auto* words = new QVBoxLayout;
  words->setSpacing(2);
  words->addWidget(m_headline);
  words->addWidget(m_explanation);

  auto* content = new QWidget;
  content->setBackgroundRole(QPalette::Base);
  auto* column = new QVBoxLayout(content);
  column->addLayout(besideIcon(m_icon, words));
  column->addLayout(m_findings);
  column->addStretch();
  setWidget(content);
  setWidgetResizable(true);
  setFocusPolicy(Qt::NoFocus);
  connect(&bench, &Workbench::changed, this, &VerdictPanel::refresh);
}

QString VerdictPanel::explanation(const Result& result) const {
  QStringList sentences;
  if (result.cudaError && *result.cudaError != cuda_error::success) {
    const bool disagrees = result.origin != Origin::Prediction && result.status == Status::Rejected &&
                           result.predictedError != result.cudaError;
    sentences << QString("CUDA %1 calls this %2%3.")
                     .arg(m_bench.runtime())
                     .arg(qt(*result.cudaError),
                          disagrees ? "; the prediction was " + qt(result.predictedError.value_or("a crash")) : "");
  }
  sentences << qt(result.message) << qt(verificationSummary(result));
  if (const auto timing = result.execution.timings.find(m_bench.launchIndex());
      timing != result.execution.timings.end())
    sentences << "Measured " + qt(describeTiming(timing->second)) + ".";
  if (const auto estimate = result.execution.estimates.find(m_bench.launchIndex());
      estimate != result.execution.estimates.end())
    sentences << "About " + qt(describeEstimate(estimate->second, result.estimatedSize)) + ".";
  if (result.origin == Origin::Prediction && result.status > Status::Stopped) {
    const RunRecord* run = m_bench.latestRun();
    if (const auto& experiment = m_bench.judgement().experiment; experiment && experiment->recorded)
      sentences << "This is a prediction, from what the watched kernel needed.";
    else if (result.runRequested)
      sentences << (m_bench.device().detected() ? "A host overrun is diagnosed, never performed."
                                                : "This is a prediction: nothing was run.");
    else if (m_bench.isRunning() && !m_bench.sweeper().isSweeping())
      sentences << "This is a prediction; the run is under way.";
    else
      sentences << (run != nullptr ? "This is a prediction; the last run is stale. Press Run to try it."
                    : result.status != Status::Ok
                        ? "This is a prediction. Press Run to try it."
                        : "This is a prediction, about the launch alone. Press Run to try it and check the output.");
  }

  sentences.removeAll("");
  return sentences.join(' ');
}

void VerdictPanel::refresh() {
  const Result& result = m_bench.verdict();
  const bool undecided = m_bench.judgement().compiling && result.status == Status::Ok && !result.runRequested;
  m_icon->setPixmap(markIcon(undecided ? Mark::Waiting : markOf(result)).pixmap(fontMetrics().height() * 3 / 2));
  m_headline->setText(undecided ? "Waiting for the compiler…"
                                : qt(m_bench.diagnosisHidden() ? symptomHeadline(result) : headline(result)));
  if (const auto& program = m_bench.judgement().program; program && !program->failure.empty())
    m_headline->setText("The kernel does not compile");
  m_explanation->setText(undecided && !m_bench.diagnosisHidden() ? "No limit is broken so far." : explanation(result));
  // On a projector, the room goes to the finding and its fix.
  const bool findingSaysIt = result.status > Status::Stopped && hasError(result.findings);
  m_explanation->setVisible(!findingSaysIt || !isBeingPresented(*this));

  clearLayout(m_findings);
  addNextStep(result);
  if (const auto complaint = placeOfComplaint(m_bench.document(), result.message))
    addFindingLinks(m_findings, m_bench, *complaint);
  size_t shown = 0;
  const auto isElsewhere = [this](const Finding& finding) {
    return finding.launch.value_or(m_bench.launchIndex()) != m_bench.launchIndex();
  };
  Findings findings = withoutRepeats(result.findings);
  std::erase_if(findings,
                [&](const Finding& finding) { return isElsewhere(finding) && finding.severity == Severity::Advice; });
  for (const Finding& finding : findingsOnce(findings, result))
    if (shown++ < mostFindingsShown) addFinding(finding, isElsewhere(finding));
  for (Finding waived : findingsOnce(result.waived, result)) {
    waived.severity = Severity::Advice;
    waived.message.insert(0, "(waived) ");
    if (shown++ < mostFindingsShown) addFinding(waived, isElsewhere(waived));
  }
  if (shown > mostFindingsShown)
    m_findings->addWidget(makeLabel(QString("and %1 more").arg(shown - mostFindingsShown), LabelStyle::Muted));
}

void VerdictPanel::addNextStep(const Result& result) {
  if (m_bench.diagnosisHidden()) {
    QPushButton* reveal = makeButton("Reveal", "Show the diagnosis (F9)");
    connect(reveal, &QPushButton::clicked, &m_bench, [this] { m_bench.hideDiagnosis(false); });
    return m_findings->addWidget(reveal, 0, Qt::AlignLeft);
  }
  const bool gaveUp = result.status == Status::Stopped && !m_bench.device().detected();
  if (m_bench.isRunning() || (!gaveUp && !lacksCause(result))) return;
  QPushButton* button =
      makeButton(gaveUp ? "Simulate a spread of the blocks" : "Find the cause",
                 gaveUp ? "Quick, but it cannot verify the output" : "Replay it on the simulator, with every check");
  connect(button, &QPushButton::clicked, &m_bench, gaveUp ? &Workbench::runPartially : &Workbench::findCause);
  m_findings->addWidget(button, 0, Qt::AlignLeft);
}

void VerdictPanel::addFinding(const Finding& finding, bool nameTheKernel) {
  QString place = qt(placeOf(finding));
  if (place.isEmpty() && nameTheKernel)
    place = "In " + qt(m_bench.judgement().plan->findLaunch(*finding.launch)->kernel);
  QLabel* message = makeLabel();
  setProse(*message, (place.isEmpty() ? "" : place + ": ") + qt(finding.message));
  message->setAccessibleName(qt(nameOf(finding.kind)));
  message->setTextInteractionFlags(Qt::TextSelectableByMouse);
  auto* icon = new QLabel;
  icon->setPixmap(markIcon(markOf(finding.severity)).pixmap(fontMetrics().height()));
  icon->setFixedWidth(fontMetrics().height() * 3 / 2);
  icon->setAlignment(Qt::AlignRight);

  auto* column = new QVBoxLayout;
  column->setSpacing(4);
  column->addWidget(message);
  if (!finding.fixes.empty()) addFixes(column, finding.fixes);
  if (!isBeingPresented(*this)) addFindingLinks(column, m_bench, finding);
  m_findings->addLayout(besideIcon(icon, column));
}

void VerdictPanel::addFixes(QBoxLayout* column, const std::vector<Fix>& fixes) {
  const auto applying = [this](const Fix& fix) { return [this, fix] { m_bench.edit(fix.edits, qt(fix.label)); }; };
  const Fix& best = fixes.front();
  auto* row = new QHBoxLayout;
  auto* apply = new QPushButton(plainLabel(qt(best.label)));
  apply->setAccessibleName("Fix: " + qt(best.label));
  apply->setToolTip(plainToolTip(qt(best.code)));
  connect(apply, &QPushButton::clicked, this, applying(best));
  row->addWidget(apply);

  QPushButton* copy = makeButton("Copy the code", apply->toolTip());
  connect(copy, &QPushButton::clicked, this, [code = qt(best.code)] { QGuiApplication::clipboard()->setText(code); });
  row->addWidget(copy);

  if (fixes.size() > 1) {
    QPushButton* others = makeButton("Other fixes");
    others->setMenu(new QMenu(others));
    others->menu()->setToolTipsVisible(true);
    for (const Fix& fix : std::span(fixes).subspan(1))
      others->menu()->addAction(plainLabel(qt(fix.label)), this, applying(fix))->setToolTip(plainToolTip(qt(fix.code)));
    row->addWidget(others);
  }
  row->addStretch();
  column->addLayout(row);
}

}  // namespace launchlab
