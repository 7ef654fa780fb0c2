#pragma once

#include "core/cuda/compile/nvrtc.h"
#include "core/cuda/compile/program.h"

namespace launchlab::cuda {

struct Compiled {
  Program program;
  /// False when it may have read a file that is not in the request, so that a cached copy could be out of date.
  bool selfContained = true;
};

/// Device-only code goes to NVRTC as it is. Anything else loses its host code, then whatever the request does not use
/// and does not compile, and at last goes to `nvcc`.
Compiled compileSources(const CompileRequest& request, const CudaInstall& install, const Nvrtc& nvrtc,
                        const std::optional<std::filesystem::path>& nvcc);

}  // namespace launchlab::cuda
