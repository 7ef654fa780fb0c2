#include "core/program/build/toolchain.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "core/base/disk_cache.h"
#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/cuda/compile/nvcc.h"
#include "core/cuda/compile/scratch_folder.h"
#include "core/program/build/build_cache.h"

namespace launchlab::program {
namespace {
namespace fs = std::filesystem;

/// Its version and its architectures, as it prints them. Empty when it does not run.
std::string selfDescription(const fs::path& nvcc) {
  const std::string key = nvcc.string() + fileStamp(nvcc);
  if (std::optional<std::string> known = readCacheEntry("compilers", key)) return std::move(*known);
  const cuda::ScratchFolder folder;
  std::string text;
  if (!folder.run({nvcc, "--version"}, text) || !folder.run({nvcc, "--list-gpu-arch"}, text)) return {};
  writeCacheEntry("compilers", key, text);
  return text;
}

std::optional<Nvcc> describeNvcc(const fs::path& path) {
  constexpr std::string_view release = ", release ";
  constexpr std::string_view architecture = "compute_";
  Nvcc nvcc{path};
  const std::string text = selfDescription(path);
  for (const std::string_view line : split(text, '\n')) {
    if (const size_t at = line.find(release); at != notFound) {
      const std::vector<std::string_view> version = split(split(line.substr(at + release.size()), ',')[0], '.');
      nvcc.major = parseNumber<int>(version.front()).value_or(0);
      nvcc.minor = parseNumber<int>(version.back()).value_or(0);
    } else if (line.starts_with(architecture)) {
      if (const auto number = parseNumber<int>(line.substr(architecture.size()))) nvcc.architectures.push_back(*number);
    }
  }
  std::ranges::sort(nvcc.architectures);
  return nvcc.major != 0 && !nvcc.architectures.empty() ? std::optional(nvcc) : std::nullopt;
}

bool suits(const Nvcc& nvcc, const cuda::Device& device) {
  if (!device.detected()) return nvcc.major == simulatedCudaMajor;
  // The NVRTC in use was chosen to suit the driver, which refuses a newer major release.
  const std::optional<cuda::CudaInstall> install = cuda::findCudaInstall();
  return nvcc.architectures.front() <= device.architecture && (!install || nvcc.major <= install->major);
}

/// A fetched CUDA 12 brings the simulator's nvcc in a folder of its own.
std::vector<fs::path> programNvccs() {
  std::vector<fs::path> paths = cuda::nvccCandidates();
  if (!environmentVariable("LAUNCHLAB_NVCC").empty()) return paths;
  for (const fs::path& toolkit : cuda::toolkitFolders())
    if (const fs::path path = toolkit / "simulator/bin/nvcc"; access(path.c_str(), X_OK) == 0)
      paths.emplace_back(canonicalName(path));
  return paths;
}

}  // namespace

Nvcc nvccFor(const cuda::Device& device) {
  std::string unsuited;
  for (const fs::path& path : programNvccs()) {
    const std::optional<Nvcc> nvcc = describeNvcc(path);
    if (nvcc && suits(*nvcc, device)) return *nvcc;
    if (nvcc && unsuited.empty()) unsuited = fmt::format("{} ({})", nvcc->name(), path.string());
  }
  const std::string chosen = environmentVariable("LAUNCHLAB_NVCC");
  const std::string fetch = chosen.empty() ? "Run 'launchlab fetch-cuda'"
                                           : "Unset LAUNCHLAB_NVCC, or run 'launchlab fetch-cuda' and unset it";
  if (unsuited.empty())
    throw UnsupportedError(fmt::format("A whole program is built with nvcc, which was not found{}. {}.",
                                       chosen.empty() ? "" : ": LAUNCHLAB_NVCC is " + chosen, fetch));
  if (device.detected())
    throw UnsupportedError(
        fmt::format("{} is too new for the {} or its driver. Install NVIDIA's CUDA 12 toolkit, or use the simulator, "
                    "with --on sim.",
                    unsuited, device.name));
  throw UnsupportedError(fmt::format("The simulator runs programs that CUDA {} has built, and there is only {}. {}.",
                                     simulatedCudaMajor, unsuited, fetch));
}

std::string Nvcc::name() const { return fmt::format("nvcc {}.{}", major, minor); }

int Nvcc::nearestTo(int architecture) const {
  const auto later = std::ranges::upper_bound(architectures, architecture);
  return later == architectures.begin() ? *later : *std::prev(later);
}

std::vector<fs::path> Nvcc::libraryFolders() const {
  std::vector<fs::path> folders;
  std::error_code error;
  for (const char* name : {"lib64", "lib", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu"}) {
    const fs::path folder = fs::canonical(path.parent_path().parent_path() / name, error);
    if (!error && fs::exists(folder / fmt::format("libcudart.so.{}", major), error) &&
        std::ranges::count(folders, folder) == 0)
      folders.push_back(folder);
  }
  return folders;
}

std::optional<fs::path> Nvcc::library(std::string_view name) const {
  constexpr int oldestVersion = 1;
  std::error_code ignored;
  for (const fs::path& folder : libraryFolders()) {
    const std::string plain = folder / fmt::format("lib{}.so", name);
    for (int version = major; version >= oldestVersion; --version)
      if (fs::path file = fmt::format("{}.{}", plain, version); fs::exists(file, ignored)) return file;
    if (fs::path stub = folder / "stubs" / fs::path(plain).filename(); fs::exists(stub, ignored)) return stub;
  }
  return std::nullopt;
}

std::optional<fs::path> findHostCompiler() {
  fs::path chosen = environmentVariable("NVCC_CCBIN");
  if (!chosen.is_absolute()) return findOnPath(chosen.empty() ? "g++" : chosen.string());
  if (std::error_code ignored; fs::is_directory(chosen, ignored)) chosen /= "g++";
  return access(chosen.c_str(), X_OK) == 0 ? std::optional(chosen) : std::nullopt;
}

std::string Toolchain::stamp() const {
  return joined({nvcc.path, fileStamp(nvcc.path), hostCompiler, fileStamp(hostCompiler)}, " ");
}

std::vector<fs::path> Toolchain::folders() const {
  std::vector<fs::path> found;
  std::error_code ignored;
  for (const fs::path& program : {nvcc.path, hostCompiler, fs::path(canonicalName(hostCompiler))}) {
    // Not the whole prefix, which for ~/bin/g++ is the user's home.
    found.emplace_back(canonicalName(program.parent_path()));
    for (const char* name : {"include", "lib", "lib64", "libexec", "nvvm", "targets", "x86_64-conda-linux-gnu"})
      if (const fs::path folder = program.parent_path().parent_path() / name; fs::is_directory(folder, ignored))
        found.emplace_back(canonicalName(folder));
  }
  for (const char* headers : {"/usr/include", "/usr/local/include"})
    if (fs::is_directory(headers, ignored)) found.emplace_back(headers);
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

Toolchain toolchainFor(const cuda::Device& device) {
  Nvcc nvcc = nvccFor(device);
  const std::optional<fs::path> hostCompiler = findHostCompiler();
  if (!hostCompiler)
    throw UnsupportedError(
        "nvcc needs g++ for a program's host code, and there is none. Install it ('sudo apt install g++' on Debian "
        "and Ubuntu), or set NVCC_CCBIN to one.");
  return {std::move(nvcc), *hostCompiler};
}

}  // namespace launchlab::program
