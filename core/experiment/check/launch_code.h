#pragma once

#include "core/experiment/plan.h"

namespace launchlab::experiment {

/// One of the plan's launches as CUDA C++ to paste into a program: its defines, its attributes and the call.
std::string launchAsProgram(const Plan& plan, int launch);

}  // namespace launchlab::experiment
