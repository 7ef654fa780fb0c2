#pragma once

#include "core/run/result.h"

namespace launchlab {

/// Turns a prediction into the result of a run: the device's own answer, what the outputs show, and any disagreement.
void interpret(Result& result, Execution execution, const Plan& plan);

/// `problem` follows "because".
Finding unusableBaseline(const std::string& problem);

}  // namespace launchlab
