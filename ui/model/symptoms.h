#pragma once

#include <QString>

#include "core/engine/run/result.h"
#include "core/engine/sweep/sweep_result.h"
#include "ui/model/run_log.h"

namespace launchlab {

/// What a programmer without launchlab would know of a result: CUDA's answer, the output and the time.
engine::Result symptomsOf(engine::Result result);

/// The same for every run, and without the names of their scenarios.
RunLog symptomsOf(const RunLog& runs);
/// A sweep's times, with nothing that explains them.
engine::SweepResult symptomsOf(engine::SweepResult sweep);

/// As headline(), but never saying what only the simulator can see.
std::string symptomHeadline(const engine::Result& symptoms);

/// A view that shows something of the result without explaining it; `current` when that one does.
QString viewForSymptoms(const engine::Result& symptoms, const QString& current);

}  // namespace launchlab
