#pragma once

#include <cuda_runtime_api.h>

#include <optional>

#include "core/program/runtime/streams/host_time.h"

namespace launchlab::runtime {

class Call;
struct Copy;
struct Site;

struct ThreadState {
  cudaError_t lastError = cudaSuccess;
  bool wantsPerThreadStream = false;
  bool isInHostFunction = false;
  /// Since its last call returned, once the program times anything.
  std::optional<HostTime> away;
  /// These tell the handler of faults what was going on.
  bool holdsLock = false;
  bool isRunningWork = false;
  Call* call = nullptr;
  const Copy* copy = nullptr;
  const Site* copySite = nullptr;
};

inline thread_local constinit ThreadState thisThread;

}  // namespace launchlab::runtime
