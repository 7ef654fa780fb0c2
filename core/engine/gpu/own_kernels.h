#pragma once

#include "core/cuda/compile/program.h"

namespace launchlab {

inline constexpr const char* gateKernel = "launchlab_gate";
inline constexpr const char* compareKernel = "launchlab_compare";

/// What the compare kernel counts. An element that is in neither count failed.
struct ComparisonTally {
  uint64_t passed = 0;
  uint64_t unchecked = 0;
};

Program compileGate(int architecture);
Program compileCompare(int architecture);

}  // namespace launchlab
