#pragma once

#include <functional>

#include "core/cuda/device/device.h"
#include "core/cuda/device/driver.h"
#include "core/engine/run/backend.h"

namespace launchlab::engine {

/// Loads a cubin, or the PTX where the cubin is for another architecture.
CUmodule loadModule(const cuda::Program& program);

/// Times one launch with events, behind a gate kernel. It needs the device's context to be current.
class GpuTimer {
 public:
  GpuTimer(const cuda::Device& device, const cuda::Program& gate);
  GpuTimer(const GpuTimer&) = delete;
  GpuTimer& operator=(const GpuTimer&) = delete;
  ~GpuTimer();

  /// `enqueue` must not synchronise.
  TimeSample time(const std::function<void()>& enqueue, CacheState cache);

 private:
  struct GateState;

  void flushCache();
  void closeGate();

  cuda::Device m_device;
  CUmodule m_module = nullptr;
  CUfunction m_gate = nullptr;
  GateState* m_state = nullptr;
  CUevent m_start = nullptr;
  CUevent m_stop = nullptr;
  CUdeviceptr m_flushBuffer = 0;
  int m_timesGivenUp = 0;
};

}  // namespace launchlab::engine
