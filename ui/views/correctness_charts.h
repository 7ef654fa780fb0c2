#pragma once

#include "core/engine/run/job.h"
#include "ui/plots/chart.h"

namespace launchlab {

Chart valuesChart(const engine::OutputReport& output);
Chart statesChart(const engine::OutputReport& output);
Chart errorsChart(const engine::OutputReport& output);

}  // namespace launchlab
