#pragma once

#include <array>

#include "core/experiment/draft/reading.h"

namespace launchlab::experiment::draft {

/// What a kernel's text suggests about how it is meant to be launched. None of it is certain, and any span may be
/// empty.
struct KernelHabits {
  struct Array {
    bool isRead = true;
    bool isWritten = true;
    /// The sizes that bound its axes, outermost first.
    std::vector<Span> extents{1};
  };
  /// By parameter. Any other, such as a member of a struct, may be both read and written.
  std::map<std::string, Array> arrays;
  size_t dimensions = 1;
  /// The size that bounds the threads along each axis.
  std::array<Span, 3> bounds;
  /// The declaration of its extern __shared__ array, and the extents of its first other one.
  Span dynamicShared;
  std::vector<Span> tile;
  /// What __launch_bounds__ and __block_size__ hold.
  Span mostThreads;
  std::vector<Span> requiredBlock;
};

KernelHabits habitsOf(const Reading& reading, const Function& kernel);

}  // namespace launchlab::experiment::draft
