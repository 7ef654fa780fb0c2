#include "core/cuda/launch/cuda_error.h"

#include <algorithm>
#include <map>

#include "core/base/text.h"
#include "core/cuda/launch/runtime_errors.h"

namespace launchlab::cuda {

std::string runtimeErrorFor(std::string_view driverError) {
  static const std::map<std::string_view, std::string_view> irregular{
      {"CUDA_SUCCESS", cuda_error::success},
      {"CUDA_ERROR_OUT_OF_MEMORY", cuda_error::memoryAllocation},
      {"CUDA_ERROR_LAUNCH_FAILED", "cudaErrorLaunchFailure"},
      {"CUDA_ERROR_INVALID_HANDLE", "cudaErrorInvalidResourceHandle"},
      {"CUDA_ERROR_INVALID_IMAGE", "cudaErrorInvalidKernelImage"},
      {"CUDA_ERROR_NO_BINARY_FOR_GPU", cuda_error::noKernelImage},
      {"CUDA_ERROR_NOT_FOUND", "cudaErrorSymbolNotFound"},
      {"CUDA_ERROR_ECC_UNCORRECTABLE", "cudaErrorECCUncorrectable"}};
  if (const auto found = irregular.find(driverError); found != irregular.end()) return std::string(found->second);
  std::string name = "cuda";
  for (const std::string_view word : split(driverError, '_'))
    if (!word.empty() && word != "CUDA") name += word[0] + lowerCase(word.substr(1));
  return name;
}

std::string errorWording(std::string_view runtimeError) {
  const auto found = std::ranges::find(runtimeErrors(), runtimeError, &RuntimeError::name);
  return found != runtimeErrors().end() ? found->wording : std::string(runtimeError);
}

}  // namespace launchlab::cuda
