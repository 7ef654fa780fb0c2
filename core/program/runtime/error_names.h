#pragma once

#include <cuda_runtime_api.h>

#include <string_view>

// queries/ defines these, with cudaGetErrorName and cudaGetErrorString. They take no lock.

namespace launchlab::runtime {

/// "cudaErrorInvalidValue"
const char* errorName(cudaError_t error);
/// The other way; cudaErrorUnknown for any other word.
cudaError_t errorNamed(std::string_view name);

}  // namespace launchlab::runtime
