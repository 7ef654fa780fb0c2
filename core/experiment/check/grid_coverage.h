#pragma once

#include "core/base/finding.h"
#include "core/cuda/compile/program.h"
#include "core/experiment/plan.h"
#include "core/experiment/resolve.h"

namespace launchlab::experiment {

inline uint64_t threadsInAll(const LaunchPlan& launch) {
  return saturatingMultiply(volume(launch.config().grid), volume(launch.config().block));
}

/// Whether the kernel, or any function, mentions a special register such as "%ctaid.x".
bool readsRegister(const cuda::Program& program, const std::string& kernel, std::string_view special);

/// A kernel that asks for the grid's size probably strides over it, and then any grid covers the data.
inline bool readsGridSize(const cuda::Program& program, const std::string& kernel) {
  return readsRegister(program, kernel, "%nctaid");
}

/// Whether a launch has a thread for each element of a buffer in the smaller plan alone.
bool coversOnlyTheSmaller(const Plan& full, const Plan& smaller, const cuda::Program& program);

/// Warnings for grids written as n / threads where that leaves a remainder. Work done in place gives no other sign.
Findings gridsRoundedDown(const Experiment& experiment, const Plan& plan, const cuda::Program& program,
                          const cuda::Device& device);

}  // namespace launchlab::experiment
