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

/// "CUDA 13.0" for 13000.
inline std::string formatCudaVersion(int version) {
  return "CUDA " + std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

/// The environment with the driver and the compiler of the machine that the device is in.
inline Environment environmentFor(Environment environment, const Device& device) {
  for (const RemoteHost& host : environment.hosts) {
    if (host.name != device.host) continue;
    if (device.detected()) environment.driver.driverVersion = host.driverVersion;
    if (!device.detected() && environment.nvrtcMajor != 0) break;  // it is compiled and simulated here
    environment.nvrtcMajor = host.nvrtcMajor;
    environment.compilerProblem = host.problem;
  }
  return environment;
}

}  // namespace launchlab::cuda
