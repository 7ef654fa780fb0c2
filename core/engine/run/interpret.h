#pragma once

#include "core/engine/run/result.h"

namespace launchlab::engine {

/// Turns a prediction into the result of a run: the device's own answer, what the outputs show, and any disagreement.
void interpret(Result& result, Execution execution, const experiment::Plan& plan);

/// Warns that nothing was compared with it. `flaw` follows "because".
void noteUnusableBaseline(Result& result, const std::string& flaw);

/// Takes back what agreement with the baseline was thought to show.
void withdrawBaseline(Result& result, const experiment::Plan& plan, const std::string& flaw);

/// Whether it was held against values that could have shown it to be wrong.
bool wasCompared(const OutputReport& output);

/// "the CPU reference", "the saved source"
std::string referenceOf(const OutputReport& output, const Result& result);

}  // namespace launchlab::engine
