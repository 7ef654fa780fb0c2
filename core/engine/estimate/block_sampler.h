#pragma once

#include "core/engine/estimate/memory_model.h"
#include "core/engine/simulation/simulated_backend.h"

namespace launchlab::engine::estimate {

/// What a grid's blocks are like, judging by a few.
struct GridSample {
  Tally mean;
  Time longest{};
  std::array<double, buffersCounted> bufferBytes{};
  double hottestAtomicShare = 0;
  /// What the grids that it launches add.
  double childMicroseconds = 0;
  uint64_t blocks = 0;
  /// Instructions that were really simulated.
  uint64_t work = 0;
  Touched touched;
  /// Every block ran, and every instruction of it, so memory holds what it would on a GPU.
  bool isComplete = false;
  /// Sampling ended at a fault.
  Findings findings;
  std::string fault;
  /// The block that faulted had iterations left out, which may be why.
  bool faultFollowsSkip = false;
  /// A block was stopped at `mostWork`, and counts only as far as it came.
  bool ranOut = false;
};

struct SamplingRules {
  /// No further block is begun after this many instructions, unless the blocks differ widely.
  uint64_t enoughWork = 0;
  uint64_t mostWork = saturated;
  /// The block that is sampled at this turn runs all its iterations.
  std::optional<uint64_t> exactTurn;
  bool stopsAtFaults = true;
  /// Allocations that may not hold what they would on a GPU. A block that they steer is not blamed for a fault.
  std::set<uint64_t> doubtful;
};

bool meets(const std::set<uint64_t>& a, const std::set<uint64_t>& b);

/// Such blocks share their work evenly, though the first to be simulated takes it all.
bool drawsWorkFromACounter(const LoweredKernel& kernel);

/// Simulates the first block, the last, and as many in between as they seem to need.
GridSample sampleBlocks(SimulatedBackend& simulator, const LoweredKernel& kernel, const KernelCall& launch,
                        const cuda::Rates& rates, const SamplingRules& rules);

}  // namespace launchlab::engine::estimate
