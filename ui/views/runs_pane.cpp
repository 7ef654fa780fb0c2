#include "ui/views/runs_pane.h"

#include "ui/model/symptoms.h"
#include "ui/text.h"
#include "ui/views/timing_charts.h"
#include "ui/views/view.h"
#include "ui/views/why/why_charts.h"

namespace launchlab {
namespace {

/// The best is of the runs that compare with the latest: never a measurement against an estimate.
QString summaryOf(const std::vector<TimedRun>& runs) {
  const TimedRun& latest = runs.back();
  std::vector<double> times;
  for (const TimedRun& run : runs)
    if (run.conditions() == latest.conditions() && run.record->result.status == engine::Status::Ok)
      times.push_back(run.microseconds());
  QString summary = (latest.timing != nullptr ? "Latest " : "Estimated ") + qt(formatTime(latest.microseconds()));
  if (times.size() > (latest.record->result.status == engine::Status::Ok ? 1 : 0))
    summary += ", best " + qt(formatTime(*std::min_element(times.begin(), times.end())));
  return summary;
}

}  // namespace

RunsPane::RunsPane(const Subject& subject, Runs& runs, const std::function<void()>& redrawSoon)
    : m_subject(subject), m_runs(runs) {
  m_pin->setCheckable(true);
  QPushButton* clear = makeButton("Clear", "Forget the earlier runs, and unpin all", [&runs] { runs.forgetEarlier(); });
  addCells(controls(), {{m_summary, 1}, new QLabel("against"), m_against, m_pin, clear});
  addCells(body(), {{m_history, 2}, {makeRow({{m_steps, 1}, {m_busy, 1}}), 1}, m_basis});

  connect(m_against, &QComboBox::textActivated, this, [this, redrawSoon](const QString& setting) {
    m_chosenSetting = setting;
    redrawSoon();
  });
  connect(m_pin, &QPushButton::clicked, this, [this, &runs](bool pinned) { runs.setPinned(m_latestRun, pinned); });
  connect(&subject.documents, &Documents::opened, this, [this] { m_chosenSetting.clear(); });
}

QString RunsPane::redraw() {
  const RunLog symptoms = m_subject.verdict.hidesDiagnosis() ? symptomsOf(m_runs.log()) : RunLog();
  const RunLog& log = m_subject.verdict.hidesDiagnosis() ? symptoms : m_runs.log();
  const std::vector<TimedRun> runs =
      timedRuns(log, m_subject.documents.current()->file().path, m_subject.selection.launchIndex());
  if (runs.empty() && m_subject.programs.scope() == Programs::Scope::Whole) return chooseLaunchHint;
  if (runs.empty())
    return QString(
               "Press Run to %1 a launch that works. Then change a setting and run again to compare, or press Sweep "
               "to try many at once.")
        .arg(m_subject.check.setup().device.detected() ? "time" : "estimate the time of");
  const TimedRun& latest = runs.back();
  if (latest.record->number != m_runs.latest()->number || m_subject.check.isStale(*latest.record))
    setStaleNotice(staleRunNotice);
  m_latestRun = latest.record->number;
  m_pin->setChecked(latest.record->pinned);
  m_summary->setText(summaryOf(runs));

  m_against->clear();
  for (const auto& [name, value] : latest.settings) m_against->addItem(name);
  m_against->setCurrentText(m_chosenSetting.isEmpty() ? settingThatChanged(runs) : m_chosenSetting);
  const bool measured = latest.timing != nullptr;
  m_steps->setVisible(measured);
  const engine::Profile* profile = latest.record->result.profileOf(m_subject.selection.launchIndex());
  m_busy->setVisible(measured && profile != nullptr);
  m_basis->setVisible(!measured);
  body()->setStretch(1, measured ? 1 : 0);
  m_history->setChart(historyChart(runs, m_against->currentText(), log, m_subject.selection.launchIndex()));
  if (measured) {
    m_steps->setChart(stepsChart(*latest.record));
    if (profile != nullptr) m_busy->setChart(busyChart(*profile, latest.microseconds(), 3));
  } else {
    m_basis->setText(QString("An estimate, not a measurement: worked out from %1 for the %2. It is limited by %3.")
                         .arg(qt(counted(latest.estimate->blocksSimulated, "simulated block")), latest.conditions(),
                              qt(latest.estimate->bottleneck)));
  }
  return {};
}

}  // namespace launchlab
