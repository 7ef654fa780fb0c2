#include "core/cuda/compile/cuda_install.h"

#include <fmt/core.h>

#include "core/base/files.h"

namespace launchlab::cuda {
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

std::vector<fs::path> toolkitFolders() {
  std::vector<fs::path> folders{environmentVariable("LAUNCHLAB_CUDA"),
                                fetchedCudaFolder(),
                                resourceDirectory() / "cuda",
                                environmentVariable("CUDA_HOME"),
                                environmentVariable("CUDA_PATH"),
                                "/usr/local/cuda",
                                "/usr/local/cuda-13",
                                "/usr/local/cuda-12",
                                "/opt/cuda",
                                "/usr"};
  std::erase(folders, fs::path());
  return folders;
}

std::optional<CudaInstall> findCudaInstall() {
  if (const std::string chosen = environmentVariable("LAUNCHLAB_CUDA"); !chosen.empty()) return installAt(chosen);
  for (const fs::path& root : toolkitFolders())
    if (auto install = installAt(root)) return install;
  return std::nullopt;
}

fs::path fetchedCudaFolder() {
  const fs::path folder = userDirectory("XDG_DATA_HOME", ".local/share");
  return folder.empty() ? folder : folder / "cuda";
}

std::vector<std::string> cuptiFolders() {
  std::vector<std::string> folders;
  for (const fs::path& root : toolkitFolders())
    for (const char* folder : {"lib64", "lib", "extras/CUPTI/lib64"})
      if (std::error_code ignored; root != "/usr" && fs::is_directory(root / folder, ignored))  // the loader has /usr
        folders.push_back(fs::absolute(root / folder));
  return folders;
}

std::string missingNvrtcAdvice() {
  const std::string chosen = environmentVariable("LAUNCHLAB_CUDA");
  return fmt::format(
      "NVRTC, CUDA's compiler library, was not found{}, so kernels cannot be compiled. {}",
      chosen.empty() ? "" : " in " + chosen,
      chosen.empty() ? "Run 'launchlab fetch-cuda', or set LAUNCHLAB_CUDA to a CUDA 12 or 13 toolkit."
                     : "Set LAUNCHLAB_CUDA to a CUDA 12 or 13 toolkit, or unset it and run 'launchlab fetch-cuda'.");
}

std::string OldGpu::message() const {
  return remedy.empty()
             ? problem + " Use the simulator, with --on sim."
             : fmt::format("{} Run '{}' to get one that can, or use the simulator, with --on sim.", problem, remedy);
}

std::optional<OldGpu> tooOldForNvrtc(const Device& gpu, int nvrtcMajor) {
  constexpr int oldestFor12 = 50;
  constexpr int oldestFor13 = 75;
  const int oldest = nvrtcMajor >= 13 ? oldestFor13 : oldestFor12;
  if (nvrtcMajor == 0 || gpu.architecture >= oldest) return std::nullopt;
  OldGpu old{fmt::format("NVRTC {} cannot compile for the {}: it has compute capability {}, and the least is {}.{}.",
                         nvrtcMajor, gpu.name, gpu.capability(), oldest / 10, oldest % 10)};
  const bool isChosen = gpu.host.empty() && !environmentVariable("LAUNCHLAB_CUDA").empty();
  if (gpu.architecture >= oldestFor12)
    old.remedy = fmt::format("{}launchlab fetch-cuda --major 12", isChosen ? "unset LAUNCHLAB_CUDA; " : "");
  return old;
}

}  // namespace launchlab::cuda
