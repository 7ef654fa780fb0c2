#include "core/engine/run/written_buffers.h"

namespace launchlab {

std::set<std::string> writtenBuffers(const Plan& plan, const Program& program) {
  std::set<std::string> written;
  for (const LaunchPlan& launch : plan.launches) {
    written.insert(launch.clear.begin(), launch.clear.end());
    const std::vector<Argument>& arguments = launch.steps.front().arguments;
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (program.kernels.at(launch.kernel).parameters.at(i).mayWrite) written.insert(arguments[i].buffer);
      for (const Argument& field : arguments[i].fields) written.insert(field.buffer);
    }
  }
  written.erase("");  // what arguments that are no buffers name
  return written;
}

}  // namespace launchlab
