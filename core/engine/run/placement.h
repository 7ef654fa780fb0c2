#pragma once

#include "core/cuda/device/environment.h"

namespace launchlab::engine {

enum class RunOn : uint8_t { Auto, Gpu, Simulator };

/// The device to judge against and run on. `named` is from --device, and `preferred` from the experiment's file.
cuda::Device chooseDevice(const cuda::GpuReport& driver, RunOn on, const std::string& named,
                          const std::string& preferred);

}  // namespace launchlab::engine
