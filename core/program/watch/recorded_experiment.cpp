#include "core/program/watch/recorded_experiment.h"

#include "core/base/files.h"
#include "core/cuda/device/catalogue.h"
#include "core/experiment/recorded.h"
#include "core/program/watch/judge_trace.h"

namespace launchlab::program {
namespace {

constexpr const char* folderName = "watched-launches";

}  // namespace

experiment::ExperimentFile experimentOfLaunch(const Trace& trace, size_t index) {
  TracedLaunch launch = trace.launches.at(index);
  launch.kernel = shortKernelName(launch.kernel);
  const std::string text =
      experiment::recordedExperimentText(launch, cuda::nearestArchitecture(trace.gpus[launch.gpu].architecture).name);
  experiment::ExperimentFile file{cacheDirectory() / folderName / contentHash(text) / "launch.toml", text};
  writeFileAtomically(file.path, text);
  return file;
}

bool isRecordedExperiment(const std::filesystem::path& path) {
  return path.parent_path().parent_path().filename() == folderName;
}

}  // namespace launchlab::program
