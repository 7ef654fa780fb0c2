#pragma once

#include <QString>

#include "core/experiment/plan.h"

namespace launchlab {

/// The first values that a buffer starts with or should end with, made by the code that a run uses. Throws what that
/// would. Without `needsWholeShape`, only as many are made as are shown.
QString firstValues(const experiment::Plan& whole, experiment::BufferPlan buffer, bool isExpected,
                    bool needsWholeShape);

}  // namespace launchlab
