#include "core/engine/run/written_buffers.h"

namespace launchlab::engine {

std::set<std::string> writtenBuffers(const experiment::Plan& plan, const cuda::Program& program) {
  std::set<std::string> written;
  for (const experiment::LaunchPlan& launch : plan.launches) {
    written.insert(launch.clear.begin(), launch.clear.end());
    const std::vector<experiment::Argument>& arguments = launch.steps.front().arguments;
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (program.kernels.at(launch.kernel).parameters.at(i).mayWrite) written.insert(arguments[i].buffer);
      for (const experiment::Argument& field : arguments[i].fields) written.insert(field.buffer);
    }
  }
  written.erase("");  // what arguments that are no buffers name
  return written;
}

}  // namespace launchlab::engine
