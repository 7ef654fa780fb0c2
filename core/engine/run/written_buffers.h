#pragma once

#include "core/cuda/compile/program.h"
#include "core/experiment/plan.h"

namespace launchlab::engine {

/// Those that a launch clears, or passes as anything but a pointer to const.
std::set<std::string> writtenBuffers(const experiment::Plan& plan, const cuda::Program& program);

}  // namespace launchlab::engine
