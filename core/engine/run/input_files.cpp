#include "core/engine/run/input_files.h"

#include "core/base/error.h"
#include "core/cuda/compile/source_files.h"
#include "core/experiment/contents.h"
#include "core/experiment/sources.h"

namespace launchlab::engine {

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

}  // namespace launchlab::engine
