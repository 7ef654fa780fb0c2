#pragma once

#include "core/cuda/compile/program.h"
#include "core/experiment/plan.h"

namespace launchlab {

/// Those that a launch clears, or passes as anything but a pointer to const.
std::set<std::string> writtenBuffers(const Plan& plan, const Program& program);

}  // namespace launchlab
