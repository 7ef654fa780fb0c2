#pragma once

#include "core/cuda/device/device.h"
#include "core/cuda/device/driver.h"
#include "core/engine/run/backend.h"

namespace launchlab::engine {

/// Compares outputs where they are. It needs the device's context to be current.
class GpuComparer {
 public:
  GpuComparer(const cuda::Device& device, const cuda::Program& compare);
  GpuComparer(const GpuComparer&) = delete;
  GpuComparer& operator=(const GpuComparer&) = delete;
  ~GpuComparer();

  std::optional<uint64_t> countIfAllPass(DeviceComparison comparison);

 private:
  unsigned m_blocks;
  CUmodule m_module = nullptr;
  CUfunction m_kernel = nullptr;
  CUdeviceptr m_tally = 0;
};

}  // namespace launchlab::engine
