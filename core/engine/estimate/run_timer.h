#pragma once

#include <optional>

#include "core/engine/estimate/block_timer.h"
#include "core/engine/run/job.h"

namespace launchlab::engine::estimate {

/// Estimates a launch while it is simulated in full, by listening to a few of its blocks. It changes nothing in them.
/// Subscribe it to instructions and warps.
class RunTimer final : public sim::Listener {
 public:
  RunTimer(const LoweredKernel& kernel, const cuda::LaunchOnCard& launch, const cuda::Rates& rates);

  void warpBegan(const sim::Warp& warp) override;
  void warpEnded(const sim::Warp& warp) override;
  bool followsBlock(const sim::Block& block) override { return &block == m_block; }
  void beforeInstruction(sim::Warp& warp, uint32_t pc, sim::Mask lanes) override;

  [[nodiscard]] std::optional<uint64_t> blockStride() const override { return m_stride; }
  void startOver() override;

  /// Given what the blocks that ended have run in all. Nothing when no block was heard.
  std::optional<Estimate> finish(uint64_t blocks, uint64_t instructions);

 private:
  void endBlock();

  const LoweredKernel& m_kernel;
  cuda::LaunchOnCard m_launch;
  const cuda::Rates& m_rates;
  Touched m_touched;
  std::optional<MemoryModel> m_memory;
  /// The one being heard.
  const sim::Block* m_block = nullptr;
  std::optional<BlockTimer> m_timer;
  uint64_t m_heardOfBlock = 0;
  uint64_t m_nextTurn = 0;
  uint64_t m_stride = 0;
  /// The first block is kept apart, since it finds the caches cold and often has the edge's work.
  Tally m_first;
  Tally m_others;
  Time m_longest{};
  uint64_t m_blocksHeard = 0;
};

/// For a launch like one that has been estimated, but for how many instructions it runs.
double scaledTime(const Estimate& like, uint64_t instructions);

}  // namespace launchlab::engine::estimate
