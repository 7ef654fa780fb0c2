#pragma once

#include <string>
#include <vector>

#include "core/cuda/device/device.h"

namespace launchlab::cuda {

/// What the driver found.
struct GpuReport {
  std::vector<Device> gpus;
  /// 13000 for a driver that runs CUDA 13.0; zero without one.
  int driverVersion = 0;
  /// Why there are no GPUs, and what to do about it.
  std::string problem;
};

/// Another machine. Its GPUs are among the Environment's, under its name.
struct RemoteHost {
  std::string name;
  int driverVersion = 0;
  int nvrtcMajor = 0;
  /// Why it cannot be reached, has no GPUs or cannot compile, and what to do about it.
  std::string problem;
};

/// What this machine offers.
struct Environment {
  GpuReport driver;
  /// Zero without NVRTC.
  int nvrtcMajor = 0;
  /// Why kernels cannot be compiled, and what to do about it.
  std::string compilerProblem;
  std::vector<RemoteHost> hosts;
};

}  // namespace launchlab::cuda
