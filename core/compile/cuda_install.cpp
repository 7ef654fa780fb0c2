#include "core/compile/cuda_install.h"

#include <fmt/core.h>

#include "core/base/files.h"

namespace launchlab {
namespace {
namespace fs = std::filesystem;

std::optional<CudaInstall> installAt(const fs::path& root) {
  std::error_code error;
  for (const int major : {13, 12}) {
    for (const char* folder : {"lib64", "lib", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu"}) {
      const fs::path library = fs::canonical(root / folder / fmt::format("libnvrtc.so.{}", major), error);
      if (error) continue;
      const fs::path include = fs::weakly_canonical(root / "include", error);
      return CudaInstall{library,
                         major,
                         {include, include / "cccl"},
                         fmt::format("{} {} {}", library.string(), fs::file_size(library, error),
                                     fs::last_write_time(library, error).time_since_epoch().count())};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<CudaInstall> findCudaInstall() {
  if (const std::string chosen = environmentVariable("LAUNCHLAB_CUDA"); !chosen.empty()) return installAt(chosen);
  for (const fs::path& root :
       {resourceDirectory() / "cuda", fs::path(environmentVariable("CUDA_HOME")),
        fs::path(environmentVariable("CUDA_PATH")), fs::path("/usr/local/cuda"), fs::path("/usr")})
    if (auto install = root.empty() ? std::nullopt : installAt(root)) return install;
  return std::nullopt;
}

std::string missingNvrtcAdvice() {
  const std::string chosen = environmentVariable("LAUNCHLAB_CUDA");
  return fmt::format(
      "NVRTC, CUDA's compiler library, was not found{}, so kernels cannot be compiled. Install CUDA toolkit 12 or 13, "
      "or run scripts/fetch-cuda, and set LAUNCHLAB_CUDA to its folder.",
      chosen.empty() ? "" : " in " + chosen);
}

}  // namespace launchlab
