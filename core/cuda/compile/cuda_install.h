#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/cuda/device/device.h"

namespace launchlab::cuda {

/// Where NVRTC and CUDA's headers are.
struct CudaInstall {
  std::filesystem::path library;
  int major = 0;
  std::vector<std::filesystem::path> includeFolders;
  /// Changes when the library does.
  std::string stamp;
};

/// Best first. A fetched toolkit leads, since fetching is how one that does not suit the driver is replaced.
std::vector<std::filesystem::path> toolkitFolders();

/// Looks without loading anything. When $LAUNCHLAB_CUDA is set, it is the only place tried.
std::optional<CudaInstall> findCudaInstall();

/// Where `launchlab fetch-cuda` puts its toolkit. Empty for a user with no home.
std::filesystem::path fetchedCudaFolder();

/// The folders that may hold CUPTI, best first.
std::vector<std::string> cuptiFolders();

/// What to tell someone who has none.
std::string missingNvrtcAdvice();

struct OldGpu {
  std::string problem;
  /// A command; empty when no NVRTC that launchlab takes would do.
  std::string remedy;

  [[nodiscard]] std::string message() const;
};

/// Nothing when the NVRTC of this major version can compile for the GPU, or there is none.
std::optional<OldGpu> tooOldForNvrtc(const Device& gpu, int nvrtcMajor);

}  // namespace launchlab::cuda
