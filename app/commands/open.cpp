#include "app/commands/commands.h"
#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/process.h"

namespace launchlab {

void openCommand(const std::vector<std::string>& words) {
  const std::filesystem::path window = programDirectory() / "launchlab-gui";
  if (!std::filesystem::exists(window))
    throw UnsupportedError("This launchlab was built without its window. 'launchlab --help' lists the other commands.");
  std::vector<std::string> command{window};
  command.insert(command.end(), words.begin(), words.end());
  becomeProgram(command);
}

}  // namespace launchlab
