#pragma once

#include <cuda_runtime_api.h>

namespace launchlab::runtime {

class Call;
struct Copy;
struct Site;

struct ThreadState {
  cudaError_t lastError = cudaSuccess;
  bool wantsPerThreadStream = false;
  bool isInHostFunction = false;
  /// These tell the handler of faults what was going on.
  bool holdsLock = false;
  bool isRunningWork = false;
  Call* call = nullptr;
  const Copy* copy = nullptr;
  const Site* copySite = nullptr;
};

inline thread_local constinit ThreadState thisThread;

}  // namespace launchlab::runtime
