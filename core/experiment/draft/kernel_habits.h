#pragma once

#include <array>

#include "core/experiment/draft/syntax.h"

namespace launchlab::experiment::draft {

/// What a kernel's text suggests about how it is meant to be launched. None of it is certain.
struct KernelHabits {
  struct Array {
    bool isRead = false;
    bool isWritten = false;
    /// The names that bound its axes, outermost first. Empty where none was found.
    std::vector<std::string> extents{1};
  };
  /// For each pointer parameter.
  std::map<std::string, Array> arrays;
  size_t dimensions = 1;
  /// The name that bounds the threads along each axis.
  std::array<std::string, 3> bounds;
  /// The element type of its extern __shared__ array.
  std::string dynamicShared;
  /// The extents of its first other __shared__ array, and its __launch_bounds__, each as one word.
  std::vector<std::string> tile;
  std::string mostThreads;
  /// The sides that __block_size__ asks for.
  std::vector<std::string> requiredBlock;
  /// Those of loops that do not stride over the grid.
  std::vector<std::string> loopBounds;
  bool stridesOverGrid = false;

  /// One that is no parameter, such as a member of a struct, may be both read and written.
  [[nodiscard]] const Array& arrayNamed(const std::string& name) const;
};

/// "arg2" for a third parameter that has none.
std::string parameterName(const Function& kernel, size_t position);

KernelHabits habitsOf(const Unit& unit, const Function& kernel);

}  // namespace launchlab::experiment::draft
