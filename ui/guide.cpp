#include "ui/guide.h"

#include "core/engine/run/find_cause.h"
#include "core/experiment/sample_index.h"
#include "ui/main_window.h"
#include "ui/model/landing.h"
#include "ui/model/symptoms.h"

namespace launchlab {
namespace {

bool isMeantToFail(const Document& document) {
  for (const experiment::Sample& sample : experiment::builtInSamples())
    for (const experiment::Scenario& scenario : sample.scenarios)
      if (scenario.path == document.file().path) return !scenario.finding.empty() && !document.isModified();
  return false;
}

}  // namespace

Guide::Guide(Workbench& bench, MainWindow& window) : QObject(&window), m_bench(bench), m_window(window) {
  connect(&bench.documents, &Documents::opened, this, [this] {
    m_awaitsVerdict = !m_standsAside;
    showWhatMatters();
    afterOpening();
  });
  connect(&bench.check, &LiveCheck::checked, this, &Guide::afterOpening, Qt::QueuedConnection);
  connect(&bench.runs, &Runs::finished, this, &Guide::afterARun);
  connect(&bench.programRuns, &ProgramRuns::changed, this, [this] {
    if (!m_bench.programRuns.isRunning()) return;
    m_awaitsVerdict = false;
    showProgram();
  });
  connect(&bench.sweeper, &Sweeper::cameForward, this, [this] { show("Timing"); });
  connect(&bench.selection, &Selection::findingChosen, this, [this](const Finding& finding, const QString& view) {
    show(view.isEmpty() ? viewForFinding(finding, m_bench.verdict.shown()) : view);
  });
}

void Guide::standAside(bool aside) {
  m_standsAside = aside;
  m_awaitsVerdict = false;
}

void Guide::show(const QString& view) {
  if (!m_viewKept && !m_standsAside) m_window.showView(view);
}

// Whoever is editing stays where they are, with the findings on their lines.
void Guide::showProgram() {
  if (m_window.currentView() != "Source") show("Program");
}

void Guide::afterOpening() {
  if (m_bench.check.isCompiling() || !std::exchange(m_awaitsVerdict, false) || m_bench.runner.isRunning()) return;
  const engine::Result& verdict = m_bench.verdict.shown();
  if (verdict.status != engine::Status::Ok) return showWhatMatters();
  // Some samples' mistakes show only when they run. Other people's kernels wait to be asked.
  m_ranUnasked = !verdict.runRequested && isMeantToFail(*m_bench.documents.current());
  if (m_ranUnasked) m_bench.runs.run();
}

void Guide::afterARun() {
  m_awaitsVerdict = false;
  const RunRecord* run = m_bench.runs.latest();
  // Whoever is editing stays where they are, with the findings on their lines.
  const QWidget* focused = m_window.focusWidget();
  const bool isEditing =
      m_window.currentView() == "Source" || (focused != nullptr && focused->inherits("QsciScintilla"));
  if (run != nullptr && m_bench.check.isStale(*run) && isEditing) return;  // they have typed on
  if (std::exchange(m_ranUnasked, false) || !isEditing) showWhatMatters();
  // A replay of a hang is a long wait, so that is left to a click. What was never written is mapped already.
  const bool wantsReplay =
      run != nullptr && engine::lacksCause(m_bench.verdict.whole()) && run->result.status != engine::Status::Timeout &&
      !(run->result.origin == engine::Origin::Simulator && hasKind(run->result.findings, FindingKind::UnwrittenOutput));
  if (wantsReplay && std::exchange(m_runReplayed, run->number) != run->number) m_bench.runs.findCause();
}

void Guide::showWhatMatters() {
  const QString current = m_window.currentView();
  const engine::Result& result = m_bench.verdict.shown();
  const bool failed = result.status > engine::Status::Stopped && result.status < engine::Status::Partial;
  const bool hasTimes = !result.execution.timings.empty();
  const bool isBeforeARun = current == "Limits" || current == "Grid" || current == "Host" || current == "Program";
  const bool isWhole = m_bench.programs.scope() == Programs::Scope::Whole;
  if (current == "Debug" && !m_bench.verdict.isOfProgram() && !m_bench.verdict.hidesDiagnosis() &&
      (m_bench.debugger.run() != nullptr || m_bench.debugger.isBusy()))
    return;
  if (m_bench.verdict.isOfProgram() || (isWhole && !failed))
    showProgram();
  else if (result.status == engine::Status::Invalid)
    show("Source");
  else if (m_bench.verdict.hidesDiagnosis())
    show(viewForSymptoms(result, current));
  else if (failed && !result.findings.empty())
    m_bench.selection.chooseFinding(result.findings.front());
  else if (isBeforeARun && (hasTimes || result.verified != engine::Verified::None))
    show(hasTimes ? "Timing" : "Correctness");
  else if (m_bench.runs.latest() == nullptr &&
           (current == "Correctness" || (current == "Timing" && m_bench.sweeper.shown() == nullptr)))
    show("Limits");
}

}  // namespace launchlab
