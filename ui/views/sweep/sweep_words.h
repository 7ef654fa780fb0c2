#pragma once

#include <QString>

#include "core/engine/sweep/sweep_result.h"

namespace launchlab {

/// "12.3 µs", or "≈ 12.3 µs" for an estimate.
QString timeText(double microseconds, bool estimated);

/// What became of a point, beyond its time: "best", its bottleneck, or why it has no time.
QString outcomeOf(const engine::SweepResult& sweep, size_t point);

/// What hovering over a point says.
QString pointNote(const engine::SweepResult& sweep, size_t point);

/// The best point and its time, or why there is none.
QString sweepSummary(const engine::SweepResult& sweep);

/// How many points were tried, failed and tie.
QString sweepTally(const engine::SweepResult& sweep);

/// Whether it was measured or estimated, on what, and at which size.
QString originText(const engine::SweepResult& sweep, bool namesParameters);

/// How `other` differs from `sweep` in source and size.
QString differenceText(const engine::SweepResult& other, const engine::SweepResult& sweep);

}  // namespace launchlab
