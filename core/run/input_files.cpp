#include "core/run/input_files.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/compile/request.h"
#include "core/run/data_files.h"

namespace launchlab {

bool isInputOf(const Setup& setup, const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored)) return false;
  const auto isSame = [&](const std::filesystem::path& input) {
    return std::filesystem::equivalent(path, input, ignored);
  };
  const auto isNamed = [&](const auto& entry) { return isSame(entry.first); };
  if (isSame(setup.file.path)) return true;
  try {
    const Experiment experiment = setup.experiment();
    return isSame(experiment.source) || isSame(experiment.story) ||
           std::ranges::any_of(dataFilesOf(setup.plan(experiment)), isNamed) ||
           std::ranges::any_of(loadSources(experiment, setup.unsaved).headers, isNamed);
  } catch (const InputError&) {
    return false;  // the caller meets the same mistake, and reports it
  }
}

}  // namespace launchlab
