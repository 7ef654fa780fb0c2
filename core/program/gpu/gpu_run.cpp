#include "core/program/gpu/gpu_run.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "core/cuda/compile/cuda_install.h"
#include "core/cuda/compile/scratch_folder.h"
#include "core/program/gpu/watched_record.h"

namespace launchlab::program {
namespace {

/// A program takes the first GPU that it sees.
std::optional<std::string> variableChoosing(const cuda::Device& gpu) {
  if (gpu.ordinal <= 0) return std::nullopt;
  const std::string visible = environmentVariable("CUDA_VISIBLE_DEVICES");
  const std::vector<std::string_view> listed = split(visible, ',');
  return "CUDA_VISIBLE_DEVICES=" +
         (gpu.ordinal < std::ssize(listed) ? std::string(listed[gpu.ordinal]) : std::to_string(gpu.ordinal));
}

void provideLibraries(ConfinedCommand& command, const BuiltProgram& build) {
  std::vector<std::string> folders(build.libraryFolders.begin(), build.libraryFolders.end());
  if (const std::string inherited = environmentVariable("LD_LIBRARY_PATH"); !inherited.empty())
    folders.push_back(inherited);
  if (!folders.empty()) command.variables.push_back("LD_LIBRARY_PATH=" + joined(folders, ":"));
  command.readable.push_back(RecordingReader::library());
  for (const std::string& folder : cuda::cuptiFolders()) command.readable.emplace_back(folder);
  if (const std::string cupti = environmentVariable("LAUNCHLAB_CUPTI"); !cupti.empty()) {
    command.variables.push_back("LAUNCHLAB_CUPTI=" + cupti);
    command.readable.emplace_back(cupti);
  }
}

}  // namespace

GpuRun runOnGpu(ConfinedCommand command, const BuiltProgram& build, const cuda::Device& gpu,
                const std::stop_token& stop) {
  const cuda::ScratchFolder folder;
  RecordingReader reader(folder.path() / "recording", CallSites(build.executable, build.userFiles, command.trusted));
  command.usesGpu = true;
  command.writable.push_back(folder.path());
  std::ranges::copy(reader.environment(), std::back_inserter(command.variables));
  // The driver's cache would pass for files that the program wrote.
  if (!command.trusted) command.variables.emplace_back("CUDA_CACHE_DISABLE=1");
  if (const std::optional<std::string> choice = variableChoosing(gpu)) command.variables.push_back(*choice);
  provideLibraries(command, build);

  GpuRun run{runConfined(command, stop)};
  Trace trace = reader.read(run.ending.exitStatus);
  trace.exitStatus = run.ending.exitStatus;
  run.record = recordOf(trace, reader.steps(trace), build.userFiles);
  run.record.unlistedSteps = reader.unlistedSteps();
  if (trace.processes == 0) run.unwatched = trace.problem;
  return run;
}

}  // namespace launchlab::program
