#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/cuda/device/device.h"

namespace launchlab::program {

/// The CUDA release that the stand-in runtime answers as.
inline constexpr int simulatedCudaMajor = 13;

struct Nvcc {
  std::filesystem::path path;
  int major = 0;
  int minor = 0;
  /// Those that it builds for, in ascending order.
  std::vector<int> architectures;

  [[nodiscard]] std::string name() const;
  /// The architecture itself; or else the newest before it, whose PTX it runs; or else the oldest.
  [[nodiscard]] int nearestTo(int architecture) const;
  [[nodiscard]] std::vector<std::filesystem::path> libraryFolders() const;
  /// The toolkit's shared library for -lNAME. NVIDIA's wheels have it only under a name with a version.
  [[nodiscard]] std::optional<std::filesystem::path> library(std::string_view name) const;
};

/// The best that suits the simulator or the GPU. Throws an UnsupportedError that says how to get one.
Nvcc nvccFor(const cuda::Device& device);

/// The one that $NVCC_CCBIN names, or else g++.
std::optional<std::filesystem::path> findHostCompiler();

struct Toolchain {
  Nvcc nvcc;
  std::filesystem::path hostCompiler;

  /// Changes when either compiler does.
  [[nodiscard]] std::string stamp() const;
  /// What the two read of their own.
  [[nodiscard]] std::vector<std::filesystem::path> folders() const;
};

/// Throws an UnsupportedError that says what to install.
Toolchain toolchainFor(const cuda::Device& device);

}  // namespace launchlab::program
