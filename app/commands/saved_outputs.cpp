#include "app/commands/saved_outputs.h"

#include <algorithm>

#include "app/output.h"
#include "core/engine/run/input_files.h"
#include "core/engine/run/written_buffers.h"
#include "core/experiment/sources.h"

namespace launchlab {
namespace {

std::set<std::string> buffersToSave(const Setup& setup, Executor& executor) {
  try {
    const Experiment experiment = setup.experiment();
    const Plan plan = setup.plan(experiment);
    executor.aimAt(setup.device);
    const Program program =
        executor.compile(compileRequest(experiment, plan, loadSources(experiment), setup.device.architecture), {});
    std::set<std::string> buffers = writtenBuffers(plan, program);
    buffers.merge(plan.comparedBuffers());
    return buffers;
  } catch (const std::exception&) {
    return {};  // the run meets the same problem, and its result says so
  }
}

}  // namespace

SavedOutputs::SavedOutputs(std::filesystem::path folder, const Setup& setup, Executor& executor)
    : m_folder(std::move(folder)), m_inputs(inputsOf(setup)) {
  for (const std::string& buffer : buffersToSave(setup, executor)) std::ignore = fileFor(buffer);
}

OutputFile SavedOutputs::fileFor(std::string buffer) const {
  std::ranges::replace(buffer, '/', '_');  // a buffer's name must not lead out of the folder
  return {m_folder / (buffer + ".npy"), OutputKind::Array, m_inputs};
}

void SavedOutputs::save(const Execution& execution) const {
  for (const auto& [buffer, contents] : execution.keptOutputs) {
    OutputFile file = fileFor(buffer);
    saveAndTell(file, contents);
  }
}

}  // namespace launchlab
