#include "ui/views/runs_pane.h"

#include <QBoxLayout>
#include <QComboBox>

#include "ui/model/symptoms.h"
#include "ui/plots/plot.h"
#include "ui/text.h"
#include "ui/views/timing_charts.h"
#include "ui/views/view.h"
#include "ui/widgets/buttons.h"
#include "ui/widgets/labels.h"

namespace launchlab {
namespace {

/// The best is of the runs that compare with the latest: never a measurement against an estimate.
QString summaryOf(const std::vector<TimedRun>& runs) {
  const TimedRun& latest = runs.back();
  std::vector<double> times;
  for (const TimedRun& run : runs)
    if (run.conditions() == latest.conditions() && run.record->result.status == Status::Ok)
      times.push_back(run.microseconds());
  QString summary = (latest.timing != nullptr ? "Latest " : "Estimated ") + qt(formatTime(latest.microseconds()));
  if (times.size() > (latest.record->result.status == Status::Ok ? 1 : 0))
    summary += ", best " + qt(formatTime(*std::min_element(times.begin(), times.end())));
  return summary;
}

}  // namespace

RunsPane::RunsPane(Workbench& bench, const std::function<void()>& redrawSoon)
    : m_bench(bench),
      m_summary(makeLabel({}, LabelStyle::Bold)),
      m_against(new QComboBox),
      m_pin(new QPushButton("Pin")),
      m_history(new Plot("Time of every run")),
      m_steps(new Plot("Upload, kernel and download")),
      m_bandwidth(new Plot("Bandwidth")),
      m_basis(makeLabel({}, LabelStyle::Muted)) {
  m_basis->setAccessibleName("Basis of the estimate");
  m_summary->setAccessibleName("Timing summary");
  m_against->setAccessibleName("Plot against");
  m_against->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  m_pin->setAccessibleName("Pin");
  m_pin->setCheckable(true);
  m_pin->setToolTip("Keep the latest run as a line to compare with, also in other experiments");
  QPushButton* clear = makeButton("Clear", "Forget the earlier runs, and unpin all");

  QHBoxLayout* top = controls();
  top->addWidget(m_summary, 1);
  top->addWidget(new QLabel("against"));
  top->addWidget(m_against);
  top->addWidget(m_pin);
  top->addWidget(clear);
  auto* bottom = new QHBoxLayout;
  bottom->addWidget(m_steps, 1);
  bottom->addWidget(m_bandwidth, 1);
  body()->addWidget(m_history, 2);
  body()->addLayout(bottom, 1);
  body()->addWidget(m_basis);

  connect(m_against, &QComboBox::textActivated, this, [this, redrawSoon](const QString& setting) {
    m_chosenSetting = setting;
    redrawSoon();
  });
  connect(m_pin, &QPushButton::clicked, this, [this](bool pinned) { m_bench.setPinned(m_latestRun, pinned); });
  connect(clear, &QPushButton::clicked, &bench, &Workbench::forgetEarlierRuns);
  connect(&bench, &Workbench::opened, this, [this] { m_chosenSetting.clear(); });
}

QString RunsPane::redraw() {
  const RunLog symptoms = m_bench.diagnosisHidden() ? symptomsOf(m_bench.runs()) : RunLog();
  const RunLog& log = m_bench.diagnosisHidden() ? symptoms : m_bench.runs();
  const std::vector<TimedRun> runs = timedRuns(log, m_bench.document()->file().path, m_bench.launchIndex());
  if (runs.empty())
    return QString(
               "Press Run to %1 a launch that works. Then change a setting and run again to compare, or press Sweep "
               "to try many at once.")
        .arg(m_bench.device().detected() ? "time" : "estimate the time of");
  const TimedRun& latest = runs.back();
  if (latest.record->number != m_bench.latestRun()->number || m_bench.isStale(*latest.record))
    setStaleNotice(staleRunNotice);
  m_latestRun = latest.record->number;
  m_pin->setChecked(latest.record->pinned);
  m_summary->setText(summaryOf(runs));

  m_against->clear();
  for (const auto& [name, value] : latest.settings) m_against->addItem(name);
  m_against->setCurrentText(m_chosenSetting.isEmpty() ? settingThatChanged(runs) : m_chosenSetting);
  const bool measured = latest.timing != nullptr;
  m_steps->setVisible(measured);
  m_bandwidth->setVisible(measured);
  m_basis->setVisible(!measured);
  body()->setStretch(1, measured ? 1 : 0);
  m_history->setChart(historyChart(runs, m_against->currentText(), log, m_bench.launchIndex()));
  if (measured) {
    m_steps->setChart(stepsChart(*latest.record));
    m_bandwidth->setChart(bandwidthChart(latest));
  } else {
    m_basis->setText(QString("An estimate, not a measurement: worked out from %1 for the %2. It is limited by %3.")
                         .arg(qt(counted(latest.estimate->blocksSimulated, "simulated block")), latest.conditions(),
                              qt(latest.estimate->bottleneck)));
  }
  return {};
}

}  // namespace launchlab
