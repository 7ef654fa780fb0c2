#pragma once

#include "core/sim/machine.h"

namespace launchlab::sim {

/// Why a group cannot get past its wait.
struct Stall {
  /// Among those of one deadlock, the highest is likeliest to be its cause.
  int rank = 0;
  std::string reason;
};

Stall stallOf(Warp& warp, const Group& group);

}  // namespace launchlab::sim
