#pragma once

#include <map>
#include <memory>
#include <string>

#include "core/experiment/plan.h"

namespace launchlab::engine {

struct DataFile {
  std::string hash;
  /// Null only on the way to a worker that already has it.
  std::shared_ptr<const std::string> contents;
};

/// By path.
using DataFiles = std::map<std::string, DataFile>;

/// Each file that the plan names, and the place in the experiment that names it.
std::vector<std::pair<std::string, std::string>> dataFilesOf(const experiment::Plan& plan);

/// Adds the files that the plan names, taking from `known` those that were read before and adding the rest to it.
void readDataFiles(const experiment::Plan& plan, DataFiles& known, DataFiles& files);

}  // namespace launchlab::engine
