#pragma once

#include "core/engine/run/profile.h"
#include "ui/plots/chart.h"

namespace launchlab {

/// `microseconds` is the launch's time, measured if it was.
Chart rooflineChart(const engine::Profile& profile, double microseconds, bool isMeasured);
/// The busiest parts, at most so many.
Chart busyChart(const engine::Profile& profile, double microseconds, qsizetype most);

}  // namespace launchlab
