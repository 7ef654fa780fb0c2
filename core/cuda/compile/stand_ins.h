#pragma once

#include "core/cuda/source/device_code.h"

namespace launchlab::cuda {

/// The name under which the compiler reads the stand-ins.
inline constexpr std::string_view standInFile = "launchlab-stand-ins";

/// Declarations for the names that the kept code, and `named`, take from headers that were skipped.
std::string standInsFor(const source::DeviceCode& code, const std::vector<std::string>& named,
                        const std::vector<std::string>& skippedHeaders);

/// A header of the standard library, the system or CUDA's host side, which nobody should be asked to find.
bool isHostHeader(std::string_view name);

/// One of CUDA's headers that is known to work in NVRTC.
bool isDeviceHeader(std::string_view name);

}  // namespace launchlab::cuda
