#pragma once

#include "ui/model/run_log.h"
#include "ui/plots/chart.h"

namespace launchlab {

/// A timed or estimated run of one launch, with every setting that it could be plotted against, likeliest first.
struct TimedRun {
  const RunRecord* record;
  /// Exactly one of these is set.
  const engine::Timing* timing;
  const engine::Estimate* estimate;
  QList<std::pair<QString, double>> settings;

  [[nodiscard]] double valueOf(const QString& setting) const;
  [[nodiscard]] double microseconds() const {
    return timing != nullptr ? timing->spread.median : estimate->microseconds;
  }
  /// The card and size that an estimate is for; empty for a measurement.
  [[nodiscard]] QString conditions() const;
};

std::vector<TimedRun> timedRuns(const RunLog& log, const std::filesystem::path& experiment, int launch);

/// The setting that changed most recently between runs, or threads per block when none has.
QString settingThatChanged(const std::vector<TimedRun>& runs);

/// Every run against one setting, with pinned runs as lines.
Chart historyChart(const std::vector<TimedRun>& runs, const QString& setting, const RunLog& log, int launch);
Chart stepsChart(const RunRecord& run);
/// Labelled bars, of which one may stand out.
Chart rowsChart(const QString& title, const QString& axis, const QList<std::pair<QString, double>>& rows,
                qsizetype emphasised);

}  // namespace launchlab
