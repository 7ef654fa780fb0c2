#include "core/engine/worker/detect_environment.h"

#include <fmt/core.h>

#include "core/base/disk_cache.h"
#include "core/base/files.h"
#include "core/cuda/compile/cuda_install.h"
#include "core/engine/run/job_json.h"
#include "core/engine/worker/protocol.h"

namespace launchlab::engine {
namespace {

/// Changes whenever the set of visible GPUs may have.
std::string machineState() {
  namespace fs = std::filesystem;
  std::string state = std::to_string(protocolVersion);
  for (const char* name : {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "LD_LIBRARY_PATH"})
    state += fmt::format("\n{}={}", name, std::getenv(name) != nullptr ? std::getenv(name) : "unset");
  std::error_code ignored;
  for (const char* file : {"/proc/sys/kernel/random/boot_id", "/proc/driver/nvidia/version"})
    if (fs::is_regular_file(file, ignored)) state += readFile(file);
  for (const char* folder : {"/dev", "/dev/nvidia-caps"})
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored))
      if (const std::string name = entry.path().filename(); name.starts_with("nvidia") || name == "dxg") state += name;
  return state;
}

}  // namespace

cuda::Environment detectEnvironment(Executor& executor, bool allowCached, const Control& control) {
  const std::string state = machineState();
  if (const auto cached = allowCached ? readCacheEntry("gpus", state) : std::nullopt)
    return environmentWith(fromBinary(*cached));
  const cuda::GpuReport driver = executor.detect(control);
  // Finding no driver is quick, and may be mended at any moment.
  if (!driver.gpus.empty()) writeCacheEntry("gpus", state, toBinary(driver));
  return environmentWith(driver);
}

cuda::Environment environmentWith(const cuda::GpuReport& driver) {
  cuda::Environment environment{driver};
  const std::optional<cuda::CudaInstall> install = cuda::findCudaInstall();
  const int driverMajor = environment.driver.driverVersion / 1000;
  environment.nvrtcMajor = install ? install->major : 0;
  if (!install) environment.compilerProblem = cuda::missingNvrtcAdvice();
  if (install && !environment.driver.gpus.empty() && install->major > driverMajor)
    environment.compilerProblem = fmt::format(
        "The driver supports CUDA {0}, so it cannot run what NVRTC {1} compiles. Update it to 580 or newer, or run "
        "'launchlab fetch-cuda --major {0}'.",
        driverMajor, install->major);
  return environment;
}

}  // namespace launchlab::engine
