#include "core/experiment/draft/draft.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/output_file.h"
#include "core/base/text.h"
#include "core/experiment/draft/recording.h"
#include "core/experiment/edit.h"

namespace launchlab::experiment {
namespace {

namespace fs = std::filesystem;
using namespace draft;

Unit unitOf(const Experiment& experiment, const UnsavedFiles& unsaved) {
  cuda::Sources sources = loadSources(experiment, unsaved);
  if (lowerCase(sources.path).ends_with(".ptx"))
    withPlace(sources.path, [&] { sources.text = prototypesOfPtx(sources.text); });
  return {std::move(sources), experiment.compilerOptions};
}

auto kernelsOf(const Unit& unit) { return std::views::filter(unit.functions, &Function::isKernel); }

std::vector<ListedKernel> kernelList(const Unit& unit, const std::vector<FoundLaunch>& launches) {
  std::vector<ListedKernel> list;
  for (const Function& kernel : kernelsOf(unit)) {
    const bool isDrafted = std::ranges::count(launches, &kernel, &FoundLaunch::kernel) != 0;
    const size_t at = kernel.head.last;
    list.push_back({kernel.scope + kernel.name, {}, unit.fileOf(at), unit.lineOf(at), isDrafted});
    for (const Formal& parameter : kernel.parameters)
      list.back().parameters.push_back(unit.spelling(parameter.declaration));
  }
  return list;
}

/// Null for an empty name.
const Function* findKernel(const Unit& unit, const std::string& path, const std::string& wanted) {
  if (kernelsOf(unit).empty())
    throw InputError(path +
                     ": it defines no kernel, which is a __global__ function with a body. If its kernels are in "
                     "another file, open that one.");
  if (wanted.empty()) return nullptr;
  const std::string name = wanted.substr(0, wanted.find_first_of("<("));
  std::vector<std::string> names;
  for (const bool exactly : {true, false})
    for (const Function& kernel : kernelsOf(unit))
      if (exactly ? names.emplace_back(kernel.scope + kernel.name) == name : kernel.name == name) return &kernel;
  std::string hint = didYouMean(name, names);
  if (hint.empty()) hint = " It has " + joined(names, ", ") + ".";
  throw InputError(fmt::format("{}: there is no kernel '{}'.{}", path, name, hint));
}

/// From main if that leads to a launch, then from any other function, and last from the kernel's signature.
Recording bestRecording(const Unit& unit, const std::string& path, const std::string& wanted) {
  const Function* kernel = findKernel(unit, path, wanted);
  std::vector<ReadingOptions> ways;
  for (const Function* entry : unit.entries())
    for (const bool forces : {false, true}) ways.push_back({kernel, entry, forces});
  ways.push_back({.kernel = kernel});
  ways.push_back({.kernel = kernel != nullptr ? kernel : &kernelsOf(unit).front(), .inventsLaunch = true});
  for (ReadingOptions& options : ways) {
    Recording recording = readProgram(unit, options);
    if (recording.launches.empty()) continue;
    for (int tries = 0; tries < 3 && improveGuesses(recording, options.values); ++tries)
      if (Recording next = readProgram(unit, options); !next.launches.empty()) recording = std::move(next);
    return recording;
  }
  throw InputError(fmt::format("{}: its code is too long to be read.", path));
}

/// Triton's cache keeps NAME.json beside NAME.ptx, and only that has the size of the shared memory.
Edits editsByTritonsMetadata(const fs::path& source) {
  const fs::path metadata = fs::path(source).replace_extension(".json");
  constexpr uint64_t mostMetadataBytes = 1 << 20;
  std::error_code absent;  // the size is then the largest number
  if (source.extension() != ".ptx" || fs::file_size(metadata, absent) > mostMetadataBytes) return {};
  const auto json = nlohmann::json::parse(readFile(metadata), nullptr, false);
  if (!json.contains("num_warps") || !json.contains("shared") || !json["shared"].is_number_unsigned()) return {};
  constexpr uint64_t mostWithoutOptIn = 48 << 10;
  const uint64_t bytes = json["shared"];
  return {launchEdit(0, "shared", tomlCount(bytes)), launchEdit(0, "opt_in", bytes > mostWithoutOptIn ? "true" : "")};
}

/// The experiment's first lines, which say how to compile it.
std::string headOf(const fs::path& source, const DraftOptions& options, const fs::path& output) {
  const auto list = [](const auto& items, const auto& asToml) {
    return items.empty() ? "" : fmt::format("[{}]", fmt::join(std::views::transform(items, asToml), ", "));
  };
  const fs::path folder = fs::path(canonicalName(output)).parent_path();
  const auto asPath = [&](const fs::path& path) { return tomlString(pathFrom(folder, path).string()); };
  const Edits compiler{{{"compiler"}, "include", list(options.includeFolders, asPath)},
                       {{"compiler"}, "options", list(options.compilerOptions, tomlString)}};
  return withEdits("format = 1\nsource = " + asPath(source) + "\n", compiler);
}

}  // namespace

bool isSourceFile(const fs::path& path) {
  return isListed(lowerCase(path.extension().string()), ".cu .cuh .ptx .cpp .cc .cxx .c .h .hpp");
}

std::vector<ListedKernel> listKernels(const Experiment& experiment, const UnsavedFiles& unsaved) {
  return kernelList(unitOf(experiment, unsaved), {});
}

DraftedExperiment draftExperiment(const fs::path& source, const DraftOptions& options) {
  const Experiment input{
      .source = source, .includeFolders = options.includeFolders, .compilerOptions = options.compilerOptions};
  const Unit unit = unitOf(input, options.unsaved);
  const Recording recording = bestRecording(unit, unit.fileOf(unit.size()), options.kernel);
  const fs::path output = options.output.empty() ? fs::path(source).replace_extension(".toml") : options.output;
  const std::string text = headOf(source, options, output) + writeExperiment(recording);
  return {{output, withEdits(text, editsByTritonsMetadata(source))}, kernelList(unit, recording.launches)};
}

}  // namespace launchlab::experiment
