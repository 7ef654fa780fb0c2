#pragma once

#include "core/cuda/compile/program.h"

namespace launchlab::engine {

inline constexpr const char* gateKernel = "launchlab_gate";
inline constexpr const char* compareKernel = "launchlab_compare";

/// What the compare kernel counts. An element that is in neither count failed.
struct ComparisonTally {
  uint64_t passed = 0;
  uint64_t unchecked = 0;
};

cuda::Program compileGate(int architecture);
cuda::Program compileCompare(int architecture);

}  // namespace launchlab::engine
