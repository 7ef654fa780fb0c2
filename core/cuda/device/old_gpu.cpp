#include "core/cuda/device/old_gpu.h"

#include <fmt/core.h>

#include "core/base/files.h"

namespace launchlab::cuda {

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
