#include "app/commands/saved_outputs.h"

#include <algorithm>

#include "app/output.h"
#include "core/engine/run/buffer_use.h"
#include "core/engine/run/input_files.h"
#include "core/experiment/sources.h"

namespace launchlab {
namespace {

std::set<std::string> buffersToSave(const experiment::Setup& setup, engine::Executor& executor) {
  try {
    const experiment::Experiment experiment = setup.experiment();
    const experiment::Plan plan = setup.plan(experiment);
    executor.aimAt(setup.device);
    const cuda::Program program = executor.compile(
        experiment::compileRequest(experiment, plan, experiment::loadSources(experiment), setup.device.architecture),
        {});
    std::set<std::string> buffers = engine::writtenBuffers(plan, program);
    buffers.merge(plan.comparedBuffers());
    return buffers;
  } catch (const std::exception&) {
    return {};  // the run meets the same problem, and its result says so
  }
}

}  // namespace

SavedOutputs::SavedOutputs(std::filesystem::path folder, const experiment::Setup& setup, engine::Executor& executor)
    : m_folder(std::move(folder)), m_inputs(engine::inputsOf(setup)) {
  for (const std::string& buffer : buffersToSave(setup, executor)) std::ignore = fileFor(buffer);
}

OutputFile SavedOutputs::fileFor(std::string buffer) const {
  std::ranges::replace(buffer, '/', '_');  // a buffer's name must not lead out of the folder
  return {m_folder / (buffer + ".npy"), OutputKind::Array, m_inputs};
}

void SavedOutputs::save(const engine::Execution& execution) const {
  for (const auto& [buffer, contents] : execution.keptOutputs) {
    OutputFile file = fileFor(buffer);
    saveAndTell(file, contents);
  }
}

}  // namespace launchlab
