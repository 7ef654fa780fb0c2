#pragma once

#include <set>

#include "core/cuda/launch/launch.h"

namespace launchlab::program::capture {

/// What a launch's PTX says of its kernel.
struct LaunchNeeds {
  /// For each parameter, whether it may write through it.
  std::vector<bool> writesThrough;
  /// The symbols of the variables that it may use, but for those that are as the code itself sets them.
  std::set<std::string> variables;
  bool callsThroughPointers = false;
  bool usesTextures = false;
  /// Then its outputs may differ in their last bits from one launch to another.
  bool addsFloatsAtomically = false;
  /// What the PTX alone knows it by.
  std::string nameInPtx;
};

/// The shortest of its names that no other of these kernels has.
std::string shortestNameOf(const std::string& symbol, const std::vector<std::string>& kernels);

/// The launch has its code and memory.
LaunchNeeds needsOf(const cuda::Launch& launch, const cuda::Device& device);

}  // namespace launchlab::program::capture
