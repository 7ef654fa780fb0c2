#pragma once

#include "core/sim/machine.h"

/// Order that passes through an mbarrier, a cluster's barrier or a wgmma's wait. Those who arrive add their history to
/// a vector clock, and those who wait learn it. A kernel that uses none of them never has one.
namespace launchlab::sim {

/// Numbers something that completes asynchronous work in steps, as an mbarrier does in phases. Zero stands for none.
using Channel = uint16_t;

struct Knowledge {
  /// By rank in the cluster.
  std::vector<Frontier> blocks;
  /// By channel: how many of its steps are complete.
  std::vector<uint32_t> steps;
  /// As Acquired::inGrid.
  Time inGrid = 0;

  void join(const Knowledge& other);
  void raiseSteps(Channel channel, uint32_t count);
  [[nodiscard]] bool hasStep(Channel channel, uint32_t step) const {
    return channel < steps.size() && step < steps[channel];
  }
  [[nodiscard]] bool covers(uint32_t rank, uint32_t thread, Time time) const {
    return rank < blocks.size() && time < blocks[rank].at(thread);
  }
};

/// Null when the lane has learnt nothing.
inline const Knowledge* knowledgeOf(const Warp& warp, unsigned lane) {
  return warp.clock.learnt.empty() ? nullptr : warp.clock.learnt[lane].get();
}

/// Either may be null.
Known united(const Known& a, const Known& b);
/// All that any of these lanes has learnt.
Known learntBy(const Warp& warp, Mask lanes);
void learn(Warp& warp, Mask lanes, const Known& known);

/// Adds all that is ordered before these lanes. A relaxed arrival leaves out what they have done since the last fence.
void addHistory(Knowledge& knowledge, const Warp& warp, Mask lanes, bool isRelaxed = false);

}  // namespace launchlab::sim
