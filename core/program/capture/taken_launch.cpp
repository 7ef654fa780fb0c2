#include "core/program/capture/taken_launch.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/program/watch/capture_files.h"

namespace launchlab::program {
namespace {

constexpr const char* cupyFolder = "cupy";

std::filesystem::path usualTritonCache() {
  const std::string home = environmentVariable("TRITON_HOME");
  return std::filesystem::path(home.empty() ? environmentVariable("HOME") : home) / ".triton/cache";
}

}  // namespace

std::vector<std::string> captureEnvironment(const std::filesystem::path& folder, const std::string& kernel,
                                            uint64_t visit) {
  std::vector<std::string> variables{fmt::format("{}={}", capture_files::folderVariable, folder.string()),
                                     fmt::format("{}={}", capture_files::kernelVariable, kernel),
                                     fmt::format("{}={}", capture_files::visitVariable, visit),
                                     // CuPy keeps a kernel's source only when asked, and only as it compiles that.
                                     "CUPY_CACHE_SAVE_CUDA_SOURCE=1", "CUPY_CACHE_IN_MEMORY=0",
                                     "CUPY_CACHE_DIR=" + (folder / cupyFolder).string()};
  // PyTorch's pool would make many tensors one allocation.
  if (environmentVariable("PYTORCH_NO_CUDA_MEMORY_CACHING").empty())
    variables.emplace_back("PYTORCH_NO_CUDA_MEMORY_CACHING=1");
  return variables;
}

std::optional<TakenLaunch> readTakenLaunch(const std::filesystem::path& folder) {
  namespace fs = std::filesystem;
  if (!fs::exists(folder / capture_files::symbol)) return std::nullopt;
  if (fs::exists(folder / capture_files::problem)) throw UnsupportedError(readFile(folder / capture_files::problem));
  if (!fs::exists(folder / capture_files::row)) throw UnsupportedError("The program ended before the launch did.");
  TakenLaunch taken{.symbol = readFile(folder / capture_files::symbol),
                    .row = parseNumber<int32_t>(readFile(folder / capture_files::row)).value_or(-1),
                    .code = readFile(folder / capture_files::code),
                    .owner = readFile(folder / capture_files::owner),
                    .tritonCache = readFile(folder / capture_files::tritonCache),
                    .cupyCache = folder / cupyFolder};
  if (taken.tritonCache.empty()) taken.tritonCache = usualTritonCache();
  const auto file = [&](std::string_view kind, uint64_t number) { return folder / fmt::format("{}{}", kind, number); };
  while (fs::exists(file(capture_files::argument, taken.arguments.size())))
    taken.arguments.push_back(readFile(file(capture_files::argument, taken.arguments.size())));
  if (fs::exists(folder / capture_files::finished)) taken.results.emplace();
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(capture_files::before)) continue;
    const uint64_t address = parseNumber<uint64_t>(name.substr(capture_files::before.size())).value_or(0);
    const bool isVariable = fs::exists(file(capture_files::variable, address));
    const cuda::Launch::Allocation& allocation =
        taken.memory.emplace_back(isVariable ? readFile(file(capture_files::variable, address)) : "", address,
                                  readFile(entry.path()), isVariable);
    if (!taken.results) continue;
    if (std::string after = readFile(file(capture_files::after, address)); after != allocation.contents)
      taken.results->emplace(address, std::move(after));
  }
  std::ranges::sort(taken.memory, {}, &cuda::Launch::Allocation::address);
  return taken;
}

}  // namespace launchlab::program
