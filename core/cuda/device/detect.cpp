#include "core/cuda/device/detect.h"

#include <array>

#include "core/base/error.h"
#include "core/cuda/device/catalogue.h"
#include "core/cuda/device/driver.h"

namespace launchlab::cuda {

Device deviceFromAttributes(std::string name, uint64_t memoryBytes, const std::function<int(int)>& read) {
  const auto attribute = [&](CUdevice_attribute which) -> uint64_t { return read(which); };
  const auto architecture = static_cast<int>((attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10) +
                                             attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
  // The catalogue supplies only what the driver does not report, such as allocation units.
  Device gpu = nearestArchitecture(architecture);
  gpu.name = std::move(name);
  gpu.architecture = architecture;
  gpu.memoryBytes = memoryBytes;
  gpu.sms = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  gpu.l2Bytes = attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  gpu.clockMhz = attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1e3;
  // Jetsons misreport their memory clock.
  if (attribute(CU_DEVICE_ATTRIBUTE_INTEGRATED) == 0)
    gpu.bandwidthGbPerSecond = 2.0 * attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) *
                               attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 8e6;

  Limits& limits = gpu.limits;
  limits.threadsPerBlock = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  limits.block = {attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X), attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
                  attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)};
  limits.grid = {attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X), attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
                 attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)};
  limits.threadsPerSm = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
  limits.blocksPerSm = attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR);
  limits.registersPerSm = attribute(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR);
  limits.registersPerBlock = attribute(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK);
  limits.sharedPerSm = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
  limits.sharedPerBlock = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
  limits.sharedPerBlockOptIn =
      std::max(limits.sharedPerBlock, attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN));
  limits.sharedReserved = attribute(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK);
  limits.cooperative = attribute(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH) != 0;
  if (attribute(CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH) == 0) limits.clusterBlocks = 0;
  return gpu;
}

namespace {

Device describeGpu(int ordinal) {
  const Driver& api = driver();
  CUdevice handle = 0;
  require(api.cuDeviceGet(&handle, ordinal));
  std::array<char, 256> name{};
  require(api.cuDeviceGetName(name.data(), name.size() - 1, handle));
  size_t memory = 0;
  require(api.cuDeviceTotalMem(&memory, handle));
  Device gpu = deviceFromAttributes(name.data(), memory, [&](int which) {
    int value = 0;
    return api.cuDeviceGetAttribute(&value, static_cast<CUdevice_attribute>(which), handle) == CUDA_SUCCESS ? value : 0;
  });
  gpu.ordinal = ordinal;
  return gpu;
}

}  // namespace

GpuReport detectGpus() {
  GpuReport report;
  try {
    report.driverVersion = driver().version;
    int count = 0;
    require(driver().cuDeviceGetCount(&count));
    for (int ordinal = 0; ordinal < count; ++ordinal) report.gpus.push_back(describeGpu(ordinal));
    if (count == 0) report.problem = "The NVIDIA driver found no GPU. Check that nvidia-smi lists one.";
  } catch (const UnsupportedError& error) {
    report.problem = error.what();
  } catch (const DeviceError& error) {
    report.problem =
        std::string("The NVIDIA driver cannot describe its GPUs (") + error.what() + "). Check that nvidia-smi works.";
  }
  return report;
}

}  // namespace launchlab::cuda
