#pragma once

#include "core/program/runtime/context.h"
#include "core/program/runtime/memory/transfers.h"

namespace launchlab::runtime {

struct CheckedCopy {
  /// Null for pageable memory.
  Allocation* to = nullptr;
  Allocation* from = nullptr;
  /// What a pageable destination holds, where that is known to be too little.
  uint64_t hostRoom = saturated;
};

/// Each refuses what CUDA would, reports what CUDA would let pass, and fills in the step.
CheckedCopy checkCopy(Call& call, const Copy& copy);
/// Null when there is nothing to fill.
Allocation* checkFill(Call& call, const Fill& fill);

/// As a copy from device memory to the host's runs.
void checkDownload(Context& context, const Site& site, const Copy& copy);

}  // namespace launchlab::runtime
