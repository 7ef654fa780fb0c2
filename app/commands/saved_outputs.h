#pragma once

#include "core/base/output_file.h"
#include "core/engine/run/executor.h"
#include "core/experiment/check/setup.h"

namespace launchlab {

/// The folder that --save-outputs names.
class SavedOutputs {
 public:
  /// Throws an InputError when a buffer that the run will save may not be written there.
  SavedOutputs(std::filesystem::path folder, const experiment::Setup& setup, engine::Executor& executor);

  void save(const engine::Execution& execution) const;

 private:
  [[nodiscard]] OutputFile fileFor(std::string buffer) const;

  std::filesystem::path m_folder;
  Paths m_inputs;
};

}  // namespace launchlab
