#pragma once

#include <string>

namespace launchlab::cuda {

/// "CUDA 13.0" for 13000.
inline std::string formatCudaVersion(int version) {
  return "CUDA " + std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

}  // namespace launchlab::cuda
