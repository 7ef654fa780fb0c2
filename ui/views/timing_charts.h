#pragma once

#include "ui/model/run_log.h"
#include "ui/plots/chart.h"

namespace launchlab {

/// A timed run of one launch, with every setting that it could be plotted against, likeliest first.
struct TimedRun {
  const RunRecord* record;
  const Timing* timing;
  QList<std::pair<QString, double>> settings;

  [[nodiscard]] double valueOf(const QString& setting) const;
};

std::vector<TimedRun> timedRuns(const RunLog& log, const std::filesystem::path& experiment, int launch);

/// The setting that changed most recently between runs, or threads per block when none has.
QString settingThatChanged(const std::vector<TimedRun>& runs);

/// Every run against one setting, with pinned runs as lines.
Chart historyChart(const std::vector<TimedRun>& runs, const QString& setting, const RunLog& log, int launch);
Chart stepsChart(const RunRecord& run);
Chart bandwidthChart(const TimedRun& run);

}  // namespace launchlab
