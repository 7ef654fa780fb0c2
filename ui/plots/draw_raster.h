#pragma once

#include <QFont>

#include "ui/plots/chart.h"

class QCustomPlot;

namespace launchlab {

void drawRaster(QCustomPlot& canvas, const Raster& raster);

/// Boxes at the plot's edge, each with an arrow to its point. They keep to the half that the points are not in.
void drawCallouts(QCustomPlot& canvas, const QList<Caption>& callouts, const QFont& font);

}  // namespace launchlab
