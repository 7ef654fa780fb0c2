#pragma once

#include <QString>

#include "core/run/result.h"

namespace launchlab {

/// What a programmer without launchlab would know of a result: CUDA's answer, the output and the time.
Result symptomsOf(Result result);

/// As headline(), but never saying what only the simulator can see.
std::string symptomHeadline(const Result& symptoms);

/// A view that shows something of the result without explaining it; `current` when that one does.
QString viewForSymptoms(const Result& symptoms, const QString& current);

}  // namespace launchlab
