#include "core/engine/run/input_files.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/cuda/compile/source_files.h"
#include "core/experiment/contents.h"
#include "core/experiment/sources.h"

namespace launchlab::engine {
namespace {

/// For a file that is missing, as one often is by the case of a letter.
std::string nearestFile(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::exists(path, ignored)) return {};
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(path.parent_path() / ".", ignored))
    names.push_back(entry.path().filename());
  return didYouMean(path.filename().string(), names);
}

DataFile readDataFile(const std::string& path, const std::string& place) {
  try {
    const auto contents = std::make_shared<std::string>(readFile(path));
    return {contentHash(*contents), contents};
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}{}", place, error.what(), nearestFile(path)));
  }
}

}  // namespace

Paths inputsOf(const experiment::Setup& setup) {
  Paths inputs{setup.file.path};
  const auto addData = [&](const experiment::Init& init) {
    for (const experiment::Init* part : experiment::partsOf(init))
      if (part->kind == experiment::Init::Kind::File) inputs.emplace_back(part->source);
  };
  try {
    const experiment::Experiment experiment = setup.experiment();
    inputs.push_back(experiment.source);
    if (!experiment.story.empty()) inputs.push_back(experiment.story);
    for (const auto& [name, symbol] : experiment.symbols) addData(symbol.init);
    for (const experiment::BufferSpec& buffer : experiment.buffers) {
      addData(buffer.fixed.init);
      addData(buffer.fixed.expect.values);
    }
    for (const std::string& path : cuda::headerFilesOf(experiment::loadSources(experiment, setup.unsaved)))
      inputs.emplace_back(path);
  } catch (const InputError&) {
    return inputs;  // the work meets the same mistake, and reports it
  }
  return inputs;
}

DataFiles readDataFiles(const experiment::Plan& plan, const DataFiles& known) {
  DataFiles files;
  const auto add = [&](const experiment::Init& init, const std::string& place) {
    for (const experiment::Init* part : experiment::partsOf(init))
      if (const std::string& path = part->source; part->kind == experiment::Init::Kind::File && !files.contains(path))
        files[path] = known.contains(path) ? known.at(path) : readDataFile(path, place);
  };
  for (const auto& [name, symbol] : plan.symbols) add(symbol.init, symbol.place);
  for (const experiment::BufferPlan& buffer : plan.buffers) {
    add(buffer.init, buffer.place);
    add(buffer.expect.values, buffer.place);
  }
  return files;
}

}  // namespace launchlab::engine
