#pragma once

#include "core/engine/run/job.h"
#include "ui/plots/chart.h"

namespace launchlab {

Chart valuesChart(const OutputReport& output);
Chart statesChart(const OutputReport& output);
Chart errorsChart(const OutputReport& output);

}  // namespace launchlab
