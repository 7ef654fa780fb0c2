#pragma once

#include <string>
#include <string_view>

namespace launchlab::cuda {

/// Errors go by the runtime's names, which are the ones that users know.
namespace cuda_error {
inline constexpr const char* success = "cudaSuccess";
inline constexpr const char* invalidValue = "cudaErrorInvalidValue";
inline constexpr const char* invalidConfiguration = "cudaErrorInvalidConfiguration";
inline constexpr const char* invalidClusterSize = "cudaErrorInvalidClusterSize";
inline constexpr const char* cooperativeTooLarge = "cudaErrorCooperativeLaunchTooLarge";
inline constexpr const char* outOfResources = "cudaErrorLaunchOutOfResources";
inline constexpr const char* memoryAllocation = "cudaErrorMemoryAllocation";
inline constexpr const char* noKernelImage = "cudaErrorNoKernelImageForDevice";
inline constexpr const char* invalidPtx = "cudaErrorInvalidPtx";
inline constexpr const char* notSupported = "cudaErrorNotSupported";
}  // namespace cuda_error

/// "CUDA_ERROR_INVALID_VALUE" becomes "cudaErrorInvalidValue".
std::string runtimeErrorFor(std::string_view driverError);

/// What cudaGetErrorString says, such as "invalid argument"; the name itself for a rare error.
std::string errorWording(std::string_view runtimeError);

}  // namespace launchlab::cuda
