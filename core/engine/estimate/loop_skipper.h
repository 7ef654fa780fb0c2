#pragma once

#include "core/engine/estimate/lowered_kernel.h"
#include "core/sim/machine.h"

namespace launchlab::engine::estimate {

/// What may be done to a block to get it done sooner.
enum class Shortcuts : uint8_t { None, EndWaits, All };

/// Gets one block through its long loops quickly.
///
/// A loop that counts runs its first and last few iterations. In between, every integer that has been rising evenly is
/// moved on to match, and the warp is credited with the mean of what the two stretches cost. A loop that waits for a
/// block which is not there is let out.
class LoopSkipper {
 public:
  LoopSkipper(const LoweredKernel& kernel, size_t warps, Shortcuts shortcuts);

  /// Before a loop's test. Returns what the iterations left out would have cost, once that is known.
  const Tally* atTest(sim::Warp& warp, uint32_t pc, sim::Mask lanes, const Tally& tally);
  /// Before the branch that leaves a loop.
  void atExit(sim::Warp& warp, uint32_t pc, sim::Mask lanes);

  /// After either, the block no longer computes what it would on a GPU.
  [[nodiscard]] bool hasSkipped() const { return m_hasSkipped; }
  [[nodiscard]] bool hasEndedAWait() const { return m_hasEndedAWait; }

 private:
  using Lanes = std::array<int64_t, sim::laneCount>;

  /// What is kept only of a loop that is long enough to matter.
  struct Stretch {
    std::vector<Lanes> first;
    std::vector<Lanes> steps;
    Tally start;
    Tally credit;
    int64_t skipped = 0;
  };

  /// One warp's way through one loop.
  struct Visit {
    uint32_t iteration = 0;
    /// How many times it has been through the whole loop.
    uint32_t number = 0;
    bool givenUp = false;
    sim::Mask lanes = 0;
    /// Between the two sides of the test; for a wait, its address and value.
    Lanes gap{};
    Lanes step{};
    std::unique_ptr<Stretch> stretch;
  };

  /// Warps that meet at a barrier must all skip, or none.
  struct Decision {
    uint32_t visit = UINT32_MAX;
    bool skips = false;
  };

  Visit& visitOf(const sim::Warp& warp, uint32_t loop) { return m_visits[(warp.index * m_decisions.size()) + loop]; }
  static bool followGap(Visit& visit, const Lanes& gap, sim::Mask lanes);
  static int64_t iterationsLeft(const Visit& visit);
  bool isWorthSkipping(const sim::Warp& warp, uint32_t index, const Visit& visit, double instructions);
  static void moveOn(sim::Warp& warp, const Loop& loop, Visit& visit, int64_t since, int64_t skipped);
  void endWait(sim::Warp& warp, const Loop& loop, uint32_t poll, Visit& visit, sim::Mask staying);

  const LoweredKernel& m_kernel;
  std::vector<Visit> m_visits;
  std::vector<Decision> m_decisions;
  Shortcuts m_shortcuts;
  bool m_hasSkipped = false;
  bool m_hasEndedAWait = false;
};

}  // namespace launchlab::engine::estimate
