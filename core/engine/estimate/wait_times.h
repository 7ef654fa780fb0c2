#pragma once

#include <map>

#include "core/engine/estimate/tally.h"
#include "core/sim/machine.h"

namespace launchlab::engine::estimate {

/// When the phases of a block's mbarriers, and of its cluster's barrier, complete. An arrival at another block's
/// mbarrier stands for that block's at this one's.
class WaitTimes {
 public:
  /// In place of an mbarrier's generic address.
  static constexpr uint64_t clusterBarrier = 0;
  /// That of an instruction that signals or waits, for the first of these lanes.
  static uint64_t barrierOf(sim::Warp& warp, const sim::Instruction& instruction, sim::Mask lanes);

  /// The present phase does not complete before this time.
  void holdUntil(sim::Warp& warp, uint64_t barrier, const Time& time);
  Time lastCompletion(sim::Warp& warp, uint64_t barrier);

 private:
  Time& timeOf(sim::Warp& warp, uint64_t barrier, uint32_t phasesBack);

  /// By the phase's parity.
  std::map<uint64_t, std::array<Time, 2>> m_times;
};

}  // namespace launchlab::engine::estimate
