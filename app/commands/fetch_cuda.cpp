#include <cstdlib>

#include "app/commands/commands.h"
#include "core/base/error.h"
#include "core/base/files.h"
#include "core/base/process.h"
#include "core/cuda/compile/cuda_install.h"

namespace launchlab {

void fetchCudaCommand(const FetchFlags& flags) {
  const std::filesystem::path folder =
      flags.folder.empty() ? cuda::fetchedCudaFolder() : std::filesystem::path(flags.folder);
  if (folder.empty()) throw InputError("There is nowhere to keep CUDA: set HOME or XDG_DATA_HOME, or add --into DIR.");
  std::vector<std::string> command{resourceDirectory() / "scripts" / "fetch-cuda", "--into",
                                   std::filesystem::absolute(folder)};
  if (flags.major != 0) command.insert(command.end(), {"--major", std::to_string(flags.major)});
  setenv("LAUNCHLAB_NO_INSTALL", "1", 1);  // only a checkout's scripts reach for sudo
  becomeProgram(command);
}

}  // namespace launchlab
