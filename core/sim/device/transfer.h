#pragma once

#include <array>
#include <optional>

#include "core/base/finding.h"

namespace launchlab::sim {

struct Machine;
class FamilyRaces;

/// A kernel's cudaMemcpyAsync or cudaMemsetAsync, in up to three dimensions.
struct Transfer {
  struct Side {
    uint64_t address = 0;
    uint64_t pitch = 0;
    uint64_t slicePitch = 0;
  };

  Side to;
  /// Nothing for a fill.
  std::optional<Side> from;
  char value = 0;
  /// Bytes, rows and slices.
  std::array<uint64_t, 3> extent{};
  uint32_t site = 0;
  /// The line and the thread that asked for it.
  Finding origin;
};

/// With every check. One that does not lie within its arrays is reported, and not done.
void runTransfer(const Transfer& transfer, Machine& machine, FamilyRaces& races);

}  // namespace launchlab::sim
