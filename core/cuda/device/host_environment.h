#pragma once

#include "core/cuda/device/environment.h"

namespace launchlab::cuda {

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
