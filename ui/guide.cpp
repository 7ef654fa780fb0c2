#include "ui/guide.h"

#include "core/engine/run/find_cause.h"
#include "core/experiment/sample_index.h"
#include "ui/main_window.h"
#include "ui/model/landing.h"
#include "ui/model/sweeper.h"
#include "ui/model/symptoms.h"

namespace launchlab {
namespace {

bool isMeantToFail(const Document& document) {
  for (const Sample& sample : builtInSamples())
    for (const Scenario& scenario : sample.scenarios)
      if (scenario.path == document.file().path) return !scenario.finding.empty() && !document.isModified();
  return false;
}

}  // namespace

Guide::Guide(Workbench& bench, MainWindow& window) : QObject(&window), m_bench(bench), m_window(window) {
  connect(&bench, &Workbench::opened, this, [this] {
    m_awaitsVerdict = !m_standsAside;
    showWhatMatters();
    afterOpening();
  });
  connect(&bench, &Workbench::changed, this, &Guide::afterOpening, Qt::QueuedConnection);
  connect(&bench, &Workbench::runFinished, this, &Guide::afterARun);
  connect(&bench.sweeper(), &Sweeper::cameForward, this, [this] { show("Timing"); });
  connect(&bench, &Workbench::findingChosen, this, [this](const Finding& finding, const QString& view) {
    show(view.isEmpty() ? viewForFinding(finding, m_bench.verdict()) : view);
  });
}

void Guide::standAside(bool aside) {
  m_standsAside = aside;
  m_awaitsVerdict = false;
}

void Guide::show(const QString& view) {
  if (!m_viewKept && !m_standsAside) m_window.showView(view);
}

void Guide::afterOpening() {
  if (m_bench.judgement().compiling || !std::exchange(m_awaitsVerdict, false) || m_bench.isRunning()) return;
  const Result& verdict = m_bench.verdict();
  if (verdict.status != Status::Ok) return showWhatMatters();
  // Some samples' mistakes show only when they run. Other people's kernels wait to be asked.
  if (!verdict.runRequested && isMeantToFail(*m_bench.document())) m_bench.run();
}

void Guide::afterARun() {
  m_awaitsVerdict = false;
  const RunRecord* run = m_bench.latestRun();
  if (run != nullptr && m_bench.isStale(*run) && m_window.currentView() == "Source") return;  // they have typed on
  showWhatMatters();
  // A replay of a hang is a long wait, so that is left to a click. What was never written is mapped already.
  const bool wantsReplay =
      run != nullptr && lacksCause(m_bench.diagnosis()) && run->result.status != Status::Timeout &&
      !(run->result.origin == Origin::Simulator && hasKind(run->result.findings, FindingKind::UnwrittenOutput));
  if (wantsReplay && std::exchange(m_runReplayed, run->number) != run->number) m_bench.findCause();
}

void Guide::showWhatMatters() {
  const QString current = m_window.currentView();
  const Result& result = m_bench.verdict();
  const bool failed = result.status > Status::Stopped && result.status < Status::Partial;
  const bool hasTimes = !result.execution.timings.empty();
  const bool isBeforeARun = current == "Limits" || current == "Grid" || current == "Host";
  if (result.status == Status::Invalid)
    show("Source");
  else if (m_bench.diagnosisHidden())
    show(viewForSymptoms(result, current));
  else if (failed && !result.findings.empty())
    m_bench.chooseFinding(result.findings.front());
  else if (isBeforeARun && (hasTimes || result.verified != Verified::None))
    show(hasTimes ? "Timing" : "Correctness");
  else if (m_bench.latestRun() == nullptr &&
           (current == "Correctness" || (current == "Timing" && m_bench.sweeper().shown() == nullptr)))
    show("Limits");
}

}  // namespace launchlab
