#pragma once

#include <optional>
#include <string>

#include "core/cuda/device/device.h"

namespace launchlab::cuda {

struct OldGpu {
  std::string problem;
  /// A command; empty when no NVRTC that launchlab takes would do.
  std::string remedy;

  [[nodiscard]] std::string message() const;
};

/// Nothing when the NVRTC of this major version can compile for the GPU, or there is none.
std::optional<OldGpu> tooOldForNvrtc(const Device& gpu, int nvrtcMajor);

}  // namespace launchlab::cuda
