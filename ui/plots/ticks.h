#pragma once

#include "ui/plots/chart.h"

class QCPAxis;

namespace launchlab {

/// Chooses where an axis has ticks and what they say, at any zoom.
void setTicks(QCPAxis& target, const Axis& axis);

}  // namespace launchlab
