#pragma once

#include "core/cuda/compile/nvrtc.h"
#include "core/cuda/source/options.h"

namespace launchlab::cuda {

/// The one that $LAUNCHLAB_NVCC names, or else those of the toolkits and the PATH, best first. "off" names none.
std::vector<std::filesystem::path> nvccCandidates();

/// Of those, this toolkit's own, or else the best.
std::optional<std::filesystem::path> findNvcc(const CudaInstall& install);

struct NvccJob {
  /// Their host code is already blanked.
  Sources sources;
  /// Each is included first, where it exists.
  std::vector<std::string> headers;
  CompilerOptions options;
  /// Such as "90".
  std::string architecture;
  std::vector<std::string> nameExpressions;
};

/// Gives what NVRTC would. It builds no host code.
NvrtcOutput compileWithNvcc(const std::filesystem::path& nvcc, const NvccJob& job);

}  // namespace launchlab::cuda
