#include <algorithm>

#include "app/commands/commands.h"
#include "app/output.h"
#include "app/overrides.h"
#include "core/engine/worker/worker.h"
#include "kernels/samples.h"

namespace launchlab {
namespace {

int dispatch(const std::vector<std::string>& words) {
  if (!words.empty() && words[0] == "--complete") return printCompletions({words.begin() + 1, words.end()});
  if (!words.empty() && words[0] == "--man-page") return printManPage();
  const std::optional<Arguments> arguments = parseArguments(words);
  if (!arguments) return 0;
  requireProgramWhereNeeded(*arguments);
  switch (arguments->command) {
    case Command::Open: openCommand(words);
    case Command::Devices: return devicesCommand(*arguments);
    case Command::Samples: return samplesCommand(*arguments);
    case Command::Explain: return explainCommand(*arguments);
    case Command::Watch: return watchCommand(*arguments);
    case Command::Check: return checkCommand(*arguments);
    case Command::Run: return runCommand(*arguments);
    case Command::Sweep: return sweepCommand(*arguments);
    case Command::Compare: return compareCommand(*arguments);
    case Command::Debug: return debugCommand(*arguments);
    case Command::New: return newCommand(*arguments);
    case Command::Doctor: return doctorCommand(*arguments);
    case Command::FetchCuda: fetchCudaCommand(arguments->fetch);
    case Command::Worker: break;
  }
  engine::serveAsWorker(sampleRegistry());
}

}  // namespace
}  // namespace launchlab

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  launchlab::surviveFileSizeLimit();
  try {
    return launchlab::exitCodeAfterOutput(launchlab::dispatch(words));
  } catch (const std::exception&) {
    return launchlab::printResult(
        launchlab::engine::resultOfException(),
        std::count(words.begin(), std::find(words.begin(), words.end(), "--"), "--json") != 0);
  }
}
