#pragma once

#include <cuda.h>

#include "core/program/runtime/call.h"

namespace launchlab::runtime {

/// "CUDA_ERROR_INVALID_VALUE". The driver numbers its errors as the runtime does. Null for a number that is none.
const char* driverErrorName(cudaError_t error);

/// The whole of one of the driver's functions, as `enter` is of the runtime's.
template <class Body>
CUresult enterDriver(Entry entry, Body body, const void* returnAddress = __builtin_return_address(0)) {
  entry.statusName = driverErrorName;
  return static_cast<CUresult>(enter(entry, body, returnAddress));
}

/// The driver's function that a program means by this name, which has no version. Null unless the stand-in has it.
void* driverFunction(std::string_view name);

}  // namespace launchlab::runtime
