#include <algorithm>

#include "core/cuda/launch/runtime_errors.h"
#include "core/program/runtime/error_names.h"

namespace launchlab::runtime {
namespace {

const char* errorText(cudaError_t error, std::string cuda::RuntimeError::* text) {
  const auto found = std::ranges::find(cuda::runtimeErrors(), error, &cuda::RuntimeError::number);
  return found != cuda::runtimeErrors().end() ? ((*found).*text).c_str() : "unrecognized error code";
}

}  // namespace

const char* errorName(cudaError_t error) { return errorText(error, &cuda::RuntimeError::name); }

cudaError_t errorNamed(std::string_view name) {
  const auto found = std::ranges::find(cuda::runtimeErrors(), name, &cuda::RuntimeError::name);
  return found != cuda::runtimeErrors().end() ? static_cast<cudaError_t>(found->number) : cudaErrorUnknown;
}

extern "C" const char* cudaGetErrorName(cudaError_t error) { return errorName(error); }
extern "C" const char* cudaGetErrorString(cudaError_t error) { return errorText(error, &cuda::RuntimeError::wording); }

}  // namespace launchlab::runtime
