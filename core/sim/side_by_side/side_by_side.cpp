#include "core/sim/side_by_side/side_by_side.h"

#include "core/sim/side_by_side/attempt.h"

namespace launchlab::sim {
namespace {

/// With fewer, starting over costs more than is gained.
constexpr uint64_t fewestBlocks = 4;
/// Most lessons are learnt in the first block. A later one wastes real work.
constexpr int mostLateLessons = 3;
constexpr size_t mostBuffersRemembered = 256;
constexpr uint64_t mostDoublings = 10;

}  // namespace

std::optional<uint64_t> SideBySide::run(Machine& machine, const GridBudget& budget) {
  const uint64_t blocks = volume(machine.config.grid);
  if (blocks < fewestBlocks || machine.config.cooperative || volume(machine.cluster) != 1 ||
      machine.order.size() != blocks || machine.order.isSpread() || budget.mostBlocks < blocks ||
      !machine.listeners.allowSideBySide())
    return std::nullopt;
  if (m_launchesToSkip != 0) {
    --m_launchesToSkip;
    return std::nullopt;
  }
  if (!m_stretches) {
    m_stretches.emplace(machine.code);
    m_lessons.shared.resize(machine.code.sharedArrays.size());
  }
  if (m_lessons.unitBytes.size() > mostBuffersRemembered) m_lessons.unitBytes.clear();
  const std::optional<uint64_t> done = attemptUntilLearnt(machine, budget);
  m_failures = done ? 0 : std::min(m_failures + 1, mostDoublings);
  m_launchesToSkip = (uint64_t{1} << m_failures) / 4;
  return done;
}

std::optional<uint64_t> SideBySide::attemptUntilLearnt(Machine& machine, const GridBudget& budget) {
  for (int lateLessons = 0; lateLessons <= mostLateLessons;) {
    Attempt attempt(machine, budget, *m_stretches, m_lessons);
    const Attempt::Ending ending = attempt.run();
    if (ending == Attempt::Ending::Kept) return attempt.blocksDone();
    for (Listener* listener : machine.listeners.of(Topic::Warps)) listener->startOver();
    if (ending == Attempt::Ending::NotIndependent) {
      machine.order.suspect(attempt.suspect());
      break;
    }
    lateLessons += attempt.blocksDone() > fewestBlocks ? 1 : 0;
  }
  return std::nullopt;
}

}  // namespace launchlab::sim
