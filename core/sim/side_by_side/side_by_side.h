#pragma once

#include "core/sim/kernel_run.h"
#include "core/sim/side_by_side/lessons.h"
#include "core/sim/side_by_side/stretches.h"

namespace launchlab::sim {

/// Runs one kernel's launches on many cores, as attempts to prove that their blocks are independent and have nothing
/// to report. An attempt that cannot is undone, and the launch runs in order. So findings come only from runs in
/// order, and memory and costs end the same on any number of cores.
class SideBySide {
 public:
  /// How many blocks have ended, which is fewer than all only when the budget ran out. Nothing, when the launch must
  /// run in order.
  std::optional<uint64_t> run(Machine& machine, const GridBudget& budget);

 private:
  std::optional<uint64_t> attemptUntilLearnt(Machine& machine, const GridBudget& budget);

  std::optional<Stretches> m_stretches;
  Lessons m_lessons;
  /// A kernel that keeps needing order is tried ever more seldom.
  uint64_t m_failures = 0;
  uint64_t m_launchesToSkip = 0;
};

}  // namespace launchlab::sim
