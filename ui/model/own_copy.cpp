#include "ui/model/own_copy.h"

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/cuda/compile/source_files.h"
#include "core/experiment/data_paths.h"
#include "core/experiment/sample_index.h"
#include "core/experiment/sources.h"

namespace launchlab {
namespace {
namespace fs = std::filesystem;

bool isWithin(const fs::path& path, const fs::path& folder) {
  const fs::path relative = path.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

/// The files keep their places under this, so that their #include lines still hold.
fs::path commonFolder(const std::vector<std::string>& paths) {
  fs::path folder = fs::path(paths.front()).parent_path();
  for (const std::string& path : paths)
    while (!isWithin(path, folder) && folder.has_relative_path()) folder = folder.parent_path();
  return folder;
}

/// A story's steps open the sample's other scenarios, so those come too.
void addOtherScenarios(const fs::path& root, std::map<fs::path, std::string>& files) {
  for (const experiment::Sample& sample : experiment::builtInSamples()) {
    for (const experiment::Scenario& scenario : sample.scenarios) {
      if (scenario.path.parent_path() != root) continue;
      const cuda::Sources sources =
          experiment::loadSources(experiment::parseExperiment(experiment::loadExperiment(scenario.path)));
      std::vector<std::string> paths = cuda::headerFilesOf(sources);
      paths.insert(paths.end(), {canonicalName(sources.path), scenario.path});
      for (const fs::path path : paths)
        if (isWithin(path, root)) files.try_emplace(path.lexically_relative(root), readFile(path));
    }
  }
}

/// Points the experiment at the copies, and adds its story to `files`.
std::string textAmongCopies(const Document& document, const fs::path& copy, const fs::path& root,
                            std::map<fs::path, std::string>& files) {
  const auto place = [&](const fs::path& original) {
    const fs::path path = canonicalName(original);
    return experiment::tomlString((isWithin(path, root) ? path.lexically_relative(root) : path).string());
  };
  const experiment::Experiment experiment = experiment::parseExperiment(document.file());
  Edits edits = sourcePathEdits(experiment, place);
  if (std::error_code ignored; fs::is_regular_file(experiment.story, ignored)) {
    files[experiment.story.filename()] = readFile(experiment.story);
    edits.push_back({{}, "story", experiment::tomlString(experiment.story.filename().string())});
  }
  return experiment::withEdits(document.textForCopyAt(copy), edits);
}

}  // namespace

bool needsOwnCopy(const Document& document) {
  const experiment::UnsavedFiles unsaved = document.unsavedSources();
  return isBuiltIn(document.file().path) ||
         std::any_of(unsaved.begin(), unsaved.end(), [](const auto& file) { return isBuiltIn(file.first); });
}

experiment::ExperimentFile writeOwnCopy(const Document& document, const fs::path& folder) {
  experiment::ExperimentFile copy{folder / document.file().path.filename(), document.file().text};
  requireNotBuiltIn(copy.path);
  if (std::error_code ignored;
      fs::exists(folder, ignored) && !(fs::is_directory(folder, ignored) && fs::is_empty(folder, ignored)))
    throw InputError(folder.string() + ": is already in use. Choose a new name for the folder.");

  std::vector<std::string> sources = document.paths();
  sources.pop_back();
  const fs::path root = sources.empty() ? document.file().path.parent_path() : commonFolder(sources);
  std::map<fs::path, std::string> files;
  for (const std::string& path : sources)
    files[fs::path(path).lexically_relative(root)] = document.editedFile(path).text;
  try {
    copy.text = textAmongCopies(document, copy.path, root, files);
  } catch (const InputError&) {
    copy.text = document.file().text;  // a half-written experiment is still worth saving
  }
  addOtherScenarios(root, files);
  files[copy.path.filename()] = copy.text;
  for (const auto& [name, text] : files) writeFileAtomically(folder / name, text);
  return copy;
}

}  // namespace launchlab
