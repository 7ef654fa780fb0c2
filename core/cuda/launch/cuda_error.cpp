#include "core/cuda/launch/cuda_error.h"

#include <map>

#include "core/base/text.h"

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
  static const std::map<std::string_view, std::string_view> wordings{
      {cuda_error::success, "no error"},
      {cuda_error::invalidValue, "invalid argument"},
      {cuda_error::invalidConfiguration, "invalid configuration argument"},
      {cuda_error::invalidClusterSize, "a kernel launch error has occurred due to cluster misconfiguration"},
      {cuda_error::cooperativeTooLarge, "too many blocks in cooperative launch"},
      {cuda_error::outOfResources, "too many resources requested for launch"},
      {cuda_error::memoryAllocation, "out of memory"},
      {cuda_error::notSupported, "operation not supported"},
      {cuda_error::noKernelImage, "no kernel image is available for execution on the device"},
      {cuda_error::invalidPtx, "a PTX JIT compilation failed"},
      {"cudaErrorIllegalAddress", "an illegal memory access was encountered"},
      {"cudaErrorMisalignedAddress", "misaligned address"},
      {"cudaErrorAssert", "device-side assert triggered"},
      {"cudaErrorIllegalInstruction", "an illegal instruction was encountered"},
      {"cudaErrorLaunchFailure", "unspecified launch failure"},
      {"cudaErrorLaunchTimeout", "the launch timed out and was terminated"}};
  const auto found = wordings.find(runtimeError);
  return std::string(found != wordings.end() ? found->second : runtimeError);
}

}  // namespace launchlab::cuda
