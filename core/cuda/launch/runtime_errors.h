#pragma once

#include <string>
#include <vector>

namespace launchlab::cuda {

struct RuntimeError {
  int number = 0;
  /// What cudaGetErrorName and cudaGetErrorString say.
  std::string name;
  std::string wording;
};

/// All of cudaError_t. They are never destroyed, since a program may ask for one as it exits.
const std::vector<RuntimeError>& runtimeErrors();

}  // namespace launchlab::cuda
