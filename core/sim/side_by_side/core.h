#pragma once

#include "core/sim/kernel_run.h"
#include "core/sim/side_by_side/block_claims.h"
#include "core/sim/side_by_side/stretches.h"

namespace launchlab::sim {

/// One thread's own machine, which runs a launch's blocks one at a time.
class Core {
 public:
  /// Told often of the blocks and instructions that have run since it was last told. False stops the core.
  using Progress = std::function<bool(uint64_t blocks, uint64_t instructions)>;

  Core(const Machine& launch, Listeners listeners, const Stretches& stretches, Ledger& ledger, Progress progress);

  /// False when it was stopped. Throws what BlockClaims does, and NotIndependent for any finding.
  bool run(uint64_t first, uint64_t count);
  [[nodiscard]] uint64_t latestBlock() const { return m_latestBlock; }

  /// Adds its work to the launch's, once no core runs.
  void keep(Machine& launch) const;

 private:
  Machine ownCopy(Machine machine, Listeners listeners);
  bool tell();

  Ledger& m_ledger;
  Progress m_progress;
  Time m_clock;
  BlockClaims m_claims;
  StretchRunner m_stretches;
  uint64_t m_latestBlock = 0;
  uint64_t m_blocksTold = 0;
  uint64_t m_instructionsTold = 0;
  std::optional<KernelRun> m_run;
};

}  // namespace launchlab::sim
