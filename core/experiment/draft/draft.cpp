#include "core/experiment/draft/draft.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "core/base/error.h"
#include "core/base/output_file.h"
#include "core/base/text.h"
#include "core/experiment/draft/ptx_prototypes.h"
#include "core/experiment/draft/tidy.h"
#include "core/experiment/draft/write_experiment.h"

namespace launchlab::experiment {
namespace {

namespace fs = std::filesystem;
using namespace draft;

Preprocessed wordsOf(const Experiment& experiment, const UnsavedFiles& unsaved) {
  cuda::Sources sources = loadSources(experiment, unsaved);
  if (lowerCase(sources.path).ends_with(".ptx"))
    withPlace(sources.path, [&] { sources.text = prototypesOfPtx(sources.text); });
  return preprocess(sources, experiment.compilerOptions);
}

std::vector<const Function*> kernelsOf(const Unit& unit) {
  std::vector<const Function*> kernels;
  for (const Function& function : unit.functions)
    if (function.isKernel) kernels.push_back(&function);
  return kernels;
}

std::vector<ListedKernel> listOf(const Unit& unit, const std::vector<FoundLaunch>& launches) {
  std::vector<ListedKernel> list;
  for (const Function* kernel : kernelsOf(unit)) {
    const Word& name = unit.text.words[kernel->at];
    ListedKernel& listed =
        list.emplace_back(ListedKernel{kernel->scope + kernel->name, {}, unit.text.files[name.file], name.line});
    for (const Node& parameter : kernel->parameters)
      listed.parameters.push_back(unit.text.spelling(parameter.first, parameter.last));
    listed.drafted = std::ranges::count(launches, kernel, &FoundLaunch::kernel) != 0;
  }
  return list;
}

/// Null for an empty name.
const Function* findKernel(const Unit& unit, const std::string& wanted) {
  const std::vector<const Function*> kernels = kernelsOf(unit);
  const std::string& path = unit.text.files.at(0);
  if (kernels.empty())
    throw InputError(
        fmt::format("{}: it defines no kernel, which is a __global__ function with a body. If its kernels are in "
                    "another file, open that one.",
                    path));
  if (wanted.empty()) return nullptr;
  const std::string name = wanted.substr(0, wanted.find_first_of("<("));
  std::vector<std::string> names;
  for (const bool exactly : {true, false})
    for (const Function* kernel : kernels)
      if (exactly ? names.emplace_back(kernel->scope + kernel->name) == name : kernel->name == name) return kernel;
  const std::string hint = didYouMean(name, names);
  throw InputError(fmt::format("{}: there is no kernel '{}'.{}", path, name,
                               hint.empty() ? " It has " + joined(names, ", ") + "." : hint));
}

/// From main if that leads to a launch, then from any other function, and last from the kernel's signature.
std::vector<ReadingOptions> waysToRead(const Unit& unit, const Function* kernel) {
  constexpr size_t mostEntries = 40;
  std::vector<const Function*> entries;
  // Callers usually come after what they call, and know more.
  for (const Function& function : std::views::reverse(unit.functions))
    if (!function.isOnDevice && !function.name.empty()) entries.push_back(&function);
  std::ranges::stable_partition(entries, [](auto* f) { return f->name == "main" || f->name == "_tmain"; });
  entries.resize(std::min(entries.size(), mostEntries));
  std::vector<ReadingOptions> ways;
  for (const Function* entry : entries)
    for (const bool forces : {false, true}) ways.push_back({kernel, entry, forces});
  ways.push_back({.kernel = kernel != nullptr ? kernel : kernelsOf(unit)[0], .inventsLaunch = true});
  return ways;
}

Recording bestRecording(const Unit& unit, const Function* kernel) {
  Recording recording;
  for (ReadingOptions& options : waysToRead(unit, kernel)) {
    recording = readProgram(unit, options);
    if (recording.launches.empty()) continue;
    for (int tries = 0; tries < 3; ++tries) {
      const std::map<std::string, int64_t> better = secondGuesses(recording);
      if (better.empty()) break;
      for (const auto& [name, value] : better) options.values[name] = value;
      if (Recording next = readProgram(unit, options); !next.launches.empty()) recording = std::move(next);
    }
    return recording;
  }
  throw InputError(fmt::format("{}: its code is too long to be read.", unit.text.files[0]));
}

std::string tomlPath(const fs::path& path, const fs::path& experiment) {
  const fs::path folder = fs::path(canonicalName(experiment)).parent_path();
  return tomlString(pathFrom(folder, path).string());
}

std::string compilerTable(const DraftOptions& options, const fs::path& output) {
  const auto line = [](const char* key, const auto& items, const auto& asToml) {
    return items.empty() ? "" : fmt::format("{} = [{}]\n", key, fmt::join(std::views::transform(items, asToml), ", "));
  };
  const auto asPath = [&](const fs::path& folder) { return tomlPath(folder, output); };
  const std::string lines =
      line("include", options.includeFolders, asPath) + line("options", options.compilerOptions, tomlString);
  return lines.empty() ? "" : "\n[compiler]\n" + lines;
}

}  // namespace

bool isSourceFile(const fs::path& path) {
  return isListed(lowerCase(path.extension().string()), ".cu .cuh .ptx .cpp .cc .cxx .c .h .hpp");
}

std::vector<ListedKernel> listKernels(const Experiment& experiment, const UnsavedFiles& unsaved) {
  return listOf(*parseUnit(wordsOf(experiment, unsaved)), {});
}

DraftedExperiment draftExperiment(const fs::path& source, const DraftOptions& options) {
  std::unique_ptr<Unit> unit = parseUnit(
      wordsOf({.source = source, .includeFolders = options.includeFolders, .compilerOptions = options.compilerOptions},
              options.unsaved));
  Recording recording = bestRecording(*unit, findKernel(*unit, options.kernel));
  // In a forum post, the launch may stand outside any function.
  if (recording.launches[0].written.empty()) {
    std::unique_ptr<Unit> loose = parseUnit(unit->text, true);
    if (kernelsOf(*loose).size() == kernelsOf(*unit).size())
      if (Recording found = bestRecording(*loose, findKernel(*loose, options.kernel));
          !found.launches[0].written.empty()) {
        recording = std::move(found);
        unit = std::move(loose);
      }
  }
  DraftedExperiment draft{.kernels = listOf(*unit, recording.launches)};
  draft.file.path = options.output.empty() ? fs::path(source).replace_extension(".toml") : options.output;
  draft.file.text = "format = 1\nsource = " + tomlPath(source, draft.file.path) + "\n";
  draft.file.text += compilerTable(options, draft.file.path) + writeExperiment(std::move(recording));
  return draft;
}

}  // namespace launchlab::experiment
