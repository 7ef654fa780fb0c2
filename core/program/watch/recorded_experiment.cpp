#include "core/program/watch/recorded_experiment.h"

#include <fmt/core.h>

#include "core/base/files.h"
#include "core/cuda/compile/recorded_kernel.h"
#include "core/cuda/device/catalogue.h"
#include "core/experiment/edit.h"
#include "core/program/watch/judge_trace.h"

namespace launchlab {
namespace {

constexpr const char* folderName = "watched-launches";

std::string axesLine(const char* key, const Dim3& size) {
  return fmt::format("{} = {}\n", key,
                     tomlAxes({std::to_string(size[0]), std::to_string(size[1]), std::to_string(size[2])}));
}

}  // namespace

ExperimentFile experimentOfLaunch(const Trace& trace, size_t index) {
  const TracedLaunch& launch = trace.launches.at(index);
  const LaunchConfig& config = launch.config;
  const std::string kernel = shortKernelName(launch.kernel);
  std::string text = fmt::format(
      "format = 1\ntitle = {}\nsource = \"recorded.ptx\"\ndevice = {}\n\n[[launch]]\nkernel = {}\n{}{}shared = {}\n",
      tomlString(kernel + ", as watched"), tomlString(nearestArchitecture(trace.gpus[launch.gpu].architecture).name),
      tomlString(kernel), axesLine("block", config.block), axesLine("grid", config.grid),
      std::min<uint64_t>(config.shared, INT64_MAX));
  if (config.optIn) text += "opt_in = true\n";
  if (config.carveout) text += fmt::format("carveout = {}\n", *config.carveout);
  if (config.cluster) text += axesLine("cluster", *config.cluster);
  if (config.nonPortableCluster) text += "non_portable_cluster = true\n";
  if (config.cooperative) text += "cooperative = true\n";
  text += "args = []\n";

  const std::string source = recordedKernelSource(launch.facts);
  const std::filesystem::path folder = cacheDirectory() / folderName / contentHash(text + source);
  writeFileAtomically(folder / "recorded.ptx", source);
  writeFileAtomically(folder / "launch.toml", text);
  return {folder / "launch.toml", text};
}

bool isRecordedExperiment(const std::filesystem::path& path) {
  return path.parent_path().parent_path().filename() == folderName;
}

}  // namespace launchlab
