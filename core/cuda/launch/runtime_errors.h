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

/// All of cudaError_t.
const std::vector<RuntimeError>& runtimeErrors();

}  // namespace launchlab::cuda
