#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "core/base/launch_config.h"
#include "core/cuda/compile/program.h"
#include "core/cuda/device/device.h"

namespace launchlab::cuda {

/// All that the rules and the estimate see of a launch, and the card that they judge it against.
struct LaunchOnCard {
  LaunchConfig config;
  KernelFacts facts;
  const Device* device = nullptr;
  /// What the program's buffers take of the card's memory.
  uint64_t allocatedBytes = 0;

  [[nodiscard]] const Limits& limits() const { return device->limits; }
  [[nodiscard]] uint64_t threads() const { return volume(config.block); }
  /// Static and dynamic together. Compute capability 1.x keeps the parameters there too.
  [[nodiscard]] uint64_t sharedBytes() const {
    return saturatingAdd(config.shared,
                         saturatingAdd(facts.staticShared, device->architecture < 20 ? facts.parameterBytes : 0));
  }
  [[nodiscard]] uint64_t sharedAllowed() const {
    return config.optIn ? limits().sharedPerBlockOptIn : limits().sharedPerBlock;
  }
};

/// The blocks that really run, which differ from those given only for a kernel with __block_size__.
LaunchConfig inBlocks(LaunchConfig config, const KernelFacts& facts);

struct Occupancy {
  /// How many blocks each resource would allow on one SM; `saturated` where it sets no limit.
  uint64_t byThreads = 0;
  uint64_t byRegisters = 0;
  uint64_t byShared = 0;
  uint64_t byBlockSlots = 0;
  uint64_t byBarriers = 0;
  /// Zero when the block cannot launch.
  uint64_t blocksPerSm = 0;
  uint64_t warpsPerSm = 0;
  /// Of the SM's warp slots.
  double fraction = 0;
  /// Blocks resident on the whole GPU at once.
  uint64_t blocksPerWave = 0;
  double waves = 0;

  /// "registers", "shared memory", …
  [[nodiscard]] std::vector<std::string> limitedBy() const;
};

Occupancy occupancyOf(const LaunchOnCard& launch);

/// The largest block whose registers fit; a whole number of warps.
uint64_t threadsAllowedByRegisters(const KernelFacts& facts, const Device& device);

/// The largest block that the card, the registers and the launch bounds all allow.
uint64_t threadsAllowed(const KernelFacts& facts, const Device& device);

/// For each thread. A compiler for this card would spill rather than pass its limit, so an estimate stops there.
inline uint64_t registersOn(const KernelFacts& facts, const Limits& limits) {
  return facts.registersEstimated ? std::min(facts.registers, limits.registersPerThread) : facts.registers;
}

/// A block must fit every card of its major, so 6.0 is held to its siblings' four partitions.
inline uint64_t registerPartitions(const Device& device) {
  return device.architecture == 60 ? 4 : device.limits.warpGranularity;
}

}  // namespace launchlab::cuda
