#include "core/cuda/device/driver.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/shared_library.h"
#include "core/cuda/device/environment.h"

#define LAUNCHLAB_QUOTE(symbol) #symbol

namespace launchlab::cuda {
namespace {

constexpr int oldestVersion = 12000;

std::string errorName(const Driver& api, CUresult status) {
  const char* name = nullptr;
  return api.cuGetErrorName(status, &name) == CUDA_SUCCESS ? name
                                                           : fmt::format("CUDA_ERROR_{}", static_cast<int>(status));
}

std::string whyInitFailed(const Driver& api, CUresult status) {
  if (status == CUDA_ERROR_NO_DEVICE)
    return "The NVIDIA driver found no GPU. Check that nvidia-smi lists one, and that CUDA_VISIBLE_DEVICES does not "
           "hide it.";
  if (status == CUDA_ERROR_SYSTEM_DRIVER_MISMATCH)
    return "The NVIDIA driver's library and kernel module differ, as they do after an update. Restart the machine.";
  return fmt::format("The NVIDIA driver did not start ({}). Check that nvidia-smi works; reinstall the driver if not.",
                     errorName(api, status));
}

Driver load() {
  const SharedLibrary library("libcuda.so.1");
  Driver api;
#define LAUNCHLAB_LOAD(function) api.function = library.find<decltype(::function)>(LAUNCHLAB_QUOTE(function));
  LAUNCHLAB_DRIVER_FUNCTIONS(LAUNCHLAB_LOAD)
  api.eventElapsedTime = library.find<CUresult(float*, CUevent, CUevent)>("cuEventElapsedTime");

  if (api.cuDriverGetVersion == nullptr || api.cuDriverGetVersion(&api.version) != CUDA_SUCCESS)
    throw UnsupportedError("No NVIDIA driver was found. To run kernels on a GPU, install driver 525 or newer.");
  if (api.version < oldestVersion)
    throw UnsupportedError(
        fmt::format("The NVIDIA driver supports only {}. To run kernels on this GPU, update it to 525 or newer.",
                    formatCudaVersion(api.version)));
  if (const CUresult status = api.cuInit(0); status != CUDA_SUCCESS) throw UnsupportedError(whyInitFailed(api, status));
  return api;
}

}  // namespace

const Driver& driver() {
  static const Driver api = load();
  return api;
}

void require(CUresult status) {
  if (status != CUDA_SUCCESS) throw DeviceError(errorName(driver(), status));
}

}  // namespace launchlab::cuda
