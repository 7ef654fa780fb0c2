#include "ui/views/timing_view.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QPushButton>

#include "ui/plots/plot.h"
#include "ui/text.h"
#include "ui/views/timing_charts.h"
#include "ui/widgets/labels.h"

namespace launchlab {

TimingView::TimingView(Workbench& bench)
    : View(bench),
      m_summary(makeLabel({}, LabelStyle::Bold)),
      m_against(new QComboBox),
      m_pin(new QPushButton("Pin")),
      m_history(new Plot("Time of every run")),
      m_steps(new Plot("Upload, kernel and download")),
      m_bandwidth(new Plot("Bandwidth")) {
  m_summary->setAccessibleName("Timing summary");
  m_against->setAccessibleName("Plot against");
  m_against->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  m_pin->setAccessibleName("Pin");
  m_pin->setCheckable(true);
  m_pin->setToolTip("Keep the latest run as a line to compare with, also in other experiments");
  auto* clear = new QPushButton("Clear");
  clear->setAccessibleName("Clear");
  clear->setToolTip("Forget the earlier runs, and unpin all");

  auto* top = new QHBoxLayout;
  top->addWidget(m_summary, 1);
  top->addWidget(new QLabel("against"));
  top->addWidget(m_against);
  top->addWidget(m_pin);
  top->addWidget(clear);
  auto* bottom = new QHBoxLayout;
  bottom->addWidget(m_steps, 1);
  bottom->addWidget(m_bandwidth, 1);
  content()->addLayout(top);
  content()->addWidget(m_history, 2);
  content()->addLayout(bottom, 1);

  connect(m_against, &QComboBox::textActivated, this, [this](const QString& setting) {
    m_chosenSetting = setting;
    redrawSoon();
  });
  connect(m_pin, &QPushButton::clicked, this, [this](bool pinned) { this->bench().setPinned(m_latestRun, pinned); });
  connect(clear, &QPushButton::clicked, &bench, &Workbench::forgetEarlierRuns);
  connect(&bench, &Workbench::opened, this, [this] { m_chosenSetting.clear(); });
}

QString TimingView::redraw() {
  const std::vector<TimedRun> runs = timedRuns(bench().runs(), bench().document()->file().path, bench().launchIndex());
  if (runs.empty())
    return bench().device().detected()
               ? "Press Run to time a launch that works. Then change a setting and run again to compare."
               : "The simulator checks a kernel but cannot time it. Timing needs a detected GPU.";
  const TimedRun& latest = runs.back();
  markStale(latest.record != bench().latestRun() || bench().isStale(*latest.record));
  m_latestRun = latest.record->number;
  m_pin->setChecked(latest.record->pinned);
  const auto fastest = std::min_element(runs.begin(), runs.end(), [](const TimedRun& a, const TimedRun& b) {
    return std::pair(a.record->result.status != Status::Ok, a.timing->spread.median) <
           std::pair(b.record->result.status != Status::Ok, b.timing->spread.median);
  });
  m_summary->setText("Latest " + qt(formatTime(latest.timing->spread.median)) +
                     (runs.size() > 1 ? ", best " + qt(formatTime(fastest->timing->spread.median)) : ""));

  m_against->clear();
  for (const auto& [name, value] : latest.settings) m_against->addItem(name);
  m_against->setCurrentText(m_chosenSetting.isEmpty() ? settingThatChanged(runs) : m_chosenSetting);
  m_history->setChart(historyChart(runs, m_against->currentText(), bench().runs(), bench().launchIndex()));
  m_steps->setChart(stepsChart(*latest.record));
  m_bandwidth->setChart(bandwidthChart(latest));
  return {};
}

}  // namespace launchlab
