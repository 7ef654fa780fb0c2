#pragma once

#include <algorithm>

#include "core/cuda/launch/occupancy.h"

namespace launchlab::cuda {

/// For each thread. A compiler for this card would spill rather than pass its limit, so an estimate stops there.
inline uint64_t registersOn(const KernelFacts& facts, const Limits& limits) {
  return facts.registersEstimated ? std::min(facts.registers, limits.registersPerThread) : facts.registers;
}

/// A block must fit every card of its major, so 6.0 is held to its siblings' four partitions.
inline uint64_t registerPartitions(const Device& device) {
  return device.architecture == 60 ? 4 : device.limits.warpGranularity;
}

}  // namespace launchlab::cuda
