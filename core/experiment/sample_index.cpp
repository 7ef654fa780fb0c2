#include "core/experiment/sample_index.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/resource_limits.h"
#include "core/base/shell_word.h"
#include "core/base/text.h"
#include "core/cuda/compile/request.h"
#include "core/experiment/toml_field.h"

namespace launchlab::experiment {
namespace {

std::vector<Sample> readIndex() {
  const std::filesystem::path file =
      std::filesystem::weakly_canonical(resourceDirectory() / "samples" / "samples.toml");
  const toml::table root = parseToml(readFile(file), file);
  std::vector<Sample> samples;
  for (const TomlField& entry : TomlField(root, file).require("sample").items()) {
    Sample sample{entry.require("name").text(), entry.require("title").text(), entry.require("summary").text()};
    for (const TomlField& scenario : entry.require("scenario").items()) {
      const std::string name = sample.name + "/" + scenario.require("name").text();
      const auto finding = scenario.find("finding");
      sample.scenarios.push_back({name, scenario.require("label").text(), finding ? finding->text() : "",
                                  file.parent_path() / (name + ".toml")});
    }
    samples.push_back(std::move(sample));
  }
  return samples;
}

}  // namespace

const std::vector<Sample>& builtInSamples() {
  static const std::vector<Sample> samples = readIndex();
  return samples;
}

const std::filesystem::path& welcomeExperiment() {
  static const std::filesystem::path file =
      std::filesystem::weakly_canonical(resourceDirectory() / "samples/vector-add/welcome.toml");
  return file;
}

void refusePython(const std::string& path) {
  if (!lowerCase(path).ends_with(".py")) return;
  readFile(path, sourceLimit);  // a file that is missing is told as that
  throw InputError(fmt::format(
      "{0}: launchlab takes a kernel from a Python program as that runs on a GPU. 'launchlab watch -- python3 {1}' "
      "ranks its kernels, and 'launchlab watch --capture KERNEL -- python3 {1}' saves a launch to open here.",
      path, asShellWord(path)));
}

ExperimentFile loadExperiment(const std::string& pathOrName) {
  const std::string extension = lowerCase(std::filesystem::path(pathOrName).extension().string());
  refusePython(pathOrName);
  if (extension == ".cu" || cuda::isCompiledCode(pathOrName))
    throw InputError(fmt::format(
        "{}: this is a kernel. Open an experiment (.toml) that names it as its source; see docs/experiments.md.",
        pathOrName));
  std::error_code ignored;
  if (extension == ".toml" || std::filesystem::is_regular_file(pathOrName, ignored) ||
      std::filesystem::is_other(pathOrName, ignored))
    return {pathOrName, readFile(pathOrName, experimentLimit)};

  // The small examples that kernels/errors.toml names, which are too many to list with the samples.
  if (const std::filesystem::path example = resourceDirectory() / "samples" / (pathOrName + ".toml");
      pathOrName.starts_with("mistakes/") && std::filesystem::is_regular_file(example, ignored))
    return {std::filesystem::weakly_canonical(example), readFile(example)};

  std::vector<std::string> names;
  for (const Sample& sample : builtInSamples()) {
    const size_t first = names.size();
    for (const Scenario& scenario : sample.scenarios) {
      if (scenario.name == pathOrName) return {scenario.path, readFile(scenario.path)};
      names.push_back(scenario.name);
    }
    if (sample.name == pathOrName)
      throw InputError(
          fmt::format("Choose one of its scenarios: {}.", joined({names.begin() + first, names.end()}, ", ")));
  }
  throw InputError(fmt::format("'{}' is neither a file nor a sample.{} 'launchlab samples' lists them.", pathOrName,
                               didYouMean(pathOrName, names)));
}

}  // namespace launchlab::experiment
