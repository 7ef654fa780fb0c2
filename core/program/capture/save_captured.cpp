#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/output_file.h"
#include "core/base/resource_limits.h"
#include "core/engine/run/input_files.h"
#include "core/experiment/data_paths.h"
#include "core/program/capture/capture_cache.h"
#include "core/program/capture/captured_experiment.h"

namespace launchlab::program {

bool isCapturedExperiment(const std::filesystem::path& path) { return capture::isInCaptureFolder(path); }

SavedCapture saveCaptured(const experiment::ExperimentFile& captured, const std::filesystem::path& path,
                          bool mayReplace) {
  namespace fs = std::filesystem;
  const fs::path folder = fs::path(canonicalName(path)).parent_path();
  const fs::path dataFolder = path.stem().string() + "-data";
  std::map<fs::path, fs::path> copies;
  const auto place = [&](const fs::path& file) {
    if (!capture::isInCaptureFolder(file)) return experiment::tomlString(pathFrom(folder, file).string());
    copies[file] = folder / dataFolder / file.filename();
    return experiment::tomlString((dataFolder / file.filename()).string());
  };
  Edits edits = experiment::sourcePathEdits(experiment::parseExperiment(captured), place);
  std::ranges::move(experiment::dataFileEdits(captured, place), std::back_inserter(edits));
  const std::string text = experiment::withEdits(captured.text, edits);

  OutputFile file(path, OutputKind::Experiment, engine::inputsOf({.file = captured}));
  if (!mayReplace) experiment::requireNoOtherExperiment({path, text});
  // Their names follow their contents, so an earlier experiment keeps its own.
  std::error_code ignored;
  for (const auto& [from, to] : copies)
    if (fs::exists(fs::symlink_status(to, ignored)) && readFile(to) != readFile(from))
      throw InputError(fmt::format(
          "{}: it is already there, with other contents. Choose another name, or remove it first.", to.string()));
  for (const auto& [from, to] : copies)
    if (!fs::exists(to, ignored)) writeFileAtomically(to, readFile(from));
  return {{path, text}, file.write(text)};
}

}  // namespace launchlab::program
