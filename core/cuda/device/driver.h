#pragma once

#include <cuda.h>

namespace launchlab::cuda {

// cuda.h renames many of these to their versioned symbols, and the names are expanded here in the same way.
// clang-format off
#define LAUNCHLAB_DRIVER_FUNCTIONS(X) \
  X(cuInit) X(cuDriverGetVersion) X(cuGetErrorName) X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName) \
  X(cuDeviceGetAttribute) X(cuDeviceTotalMem) X(cuDevicePrimaryCtxRetain) X(cuCtxSetCurrent) X(cuStreamSynchronize) \
  X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction) X(cuModuleGetGlobal) X(cuFuncGetAttribute) \
  X(cuFuncSetAttribute) X(cuLaunchKernelEx) X(cuMemAlloc) X(cuMemFree) X(cuMemHostAlloc) X(cuMemFreeHost) \
  X(cuMemHostGetDevicePointer) X(cuMemcpyHtoD) X(cuMemcpyDtoH) X(cuMemcpyDtoD) X(cuMemsetD32) X(cuEventCreate) \
  X(cuEventRecord) X(cuEventDestroy) X(cuCtxSetLimit) X(cuArray3DCreate) X(cuArrayDestroy) X(cuMemcpy3D) \
  X(cuTexObjectCreate) X(cuTexObjectDestroy) X(cuSurfObjectCreate) X(cuSurfObjectDestroy)
// clang-format on

/// The driver API, loaded at run time.
struct Driver {
#define LAUNCHLAB_DECLARE(function) decltype(&::function) function = nullptr;  // NOLINT(bugprone-macro-parentheses)
  LAUNCHLAB_DRIVER_FUNCTIONS(LAUNCHLAB_DECLARE)
#undef LAUNCHLAB_DECLARE
  /// The first version, which every supported driver has.
  CUresult (*eventElapsedTime)(float*, CUevent, CUevent) = nullptr;
  int version = 0;
};

/// Loads and initialises the driver once. Throws an UnsupportedError that says what to do.
const Driver& driver();

/// Throws a DeviceError unless the call succeeded.
void require(CUresult status);

}  // namespace launchlab::cuda
