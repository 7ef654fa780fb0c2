#pragma once

#include "ui/plots/chart.h"

class QCustomPlot;

namespace launchlab {

/// Replaces everything on the canvas, in the current theme.
void drawChart(QCustomPlot& canvas, const Chart& chart, bool keepsZoom = false);

}  // namespace launchlab
