#pragma once

#include "core/cuda/launch/occupancy.h"
#include "core/experiment/experiment.h"

namespace launchlab::report {

struct SharedPart {
  /// The last two are not counted against a block's limit, but take room on the SM.
  enum class Kind : uint8_t { Static, Dynamic, Reserve, Rounding };
  Kind kind = Kind::Static;
  std::string name;
  uint64_t bytes = 0;

  bool operator==(const SharedPart&) const = default;
};
using SharedParts = std::vector<SharedPart>;

/// The static __shared__ arrays that a kernel and the functions that it calls use, by their names in the source.
SharedParts staticSharedArrays(const std::string& ptx, const std::string& kernelSymbol);

/// The terms of a launch's formula for dynamic shared memory where it is a sum, and otherwise the whole.
SharedParts dynamicSharedTerms(const experiment::Experiment& experiment, const experiment::Plan& plan, int index,
                               const cuda::LaunchOnCard& launch);

/// All that one block takes of an SM's shared memory, with no empty parts.
SharedParts sharedPartsOf(const cuda::LaunchOnCard& launch, const SharedParts& arrays, const SharedParts& terms);

uint64_t totalBytes(const SharedParts& parts);

/// The registers that one block is handed, after rounding.
uint64_t registersOfBlock(const cuda::LaunchOnCard& launch);

}  // namespace launchlab::report
