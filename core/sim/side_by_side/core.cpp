#include "core/sim/side_by_side/core.h"

#include "core/sim/costs_by_line.h"

namespace launchlab::sim {
namespace {

constexpr uint64_t instructionsPerTelling = 8192;

}  // namespace

Core::Core(const Machine& launch, Listeners listeners, const Stretches& stretches, Ledger& ledger, Progress progress)
    : m_ledger(ledger),
      m_progress(std::move(progress)),
      m_clock(launch.clock),
      m_claims(ledger, launch.code, stretches.unread()),
      m_stretches(stretches, launch.code) {
  GridBudget budget;
  budget.spent = [this](uint64_t /*blocks*/, uint64_t instructions) { return instructions == 0 || tell() ? 0 : 1; };
  budget.mostBlocks = 0;
  m_run.emplace(ownCopy(launch, std::move(listeners)), std::move(budget));
}

Machine Core::ownCopy(Machine machine, Listeners listeners) {
  machine.clock = std::ref(m_clock);
  machine.listeners = std::move(listeners);
  machine.claims = &m_claims;
  machine.stretches = &m_stretches;
  return machine;
}

bool Core::tell() {
  const uint64_t blocks = m_run->blocksDone();
  const uint64_t instructions = m_run->machine().instructionsRun;
  return m_progress(blocks - std::exchange(m_blocksTold, blocks),
                    instructions - std::exchange(m_instructionsTold, instructions));
}

bool Core::run(uint64_t first, uint64_t count) {
  for (const uint64_t end = first + count; first < end;) {
    const uint64_t begin = first;
    do {
      m_claims.beginBlock();
      m_latestBlock = first++;
      if (!m_run->runAlone(m_latestBlock)) return false;
    } while (first < end && m_claims.hasFewAtomics() &&
             m_run->machine().instructionsRun - m_instructionsTold < instructionsPerTelling);
    m_ledger.handIn(begin, first - begin, m_claims.takeAtomics());
    if (!tell()) return false;
  }
  return true;
}

void Core::keep(Machine& launch) const {
  m_claims.keep();
  launch.instructionsRun += m_run->machine().instructionsRun;
  if (!launch.checks) return;
  m_stretches.count(launch);
  for (size_t site = 0; site < launch.costs.size(); ++site) launch.costs[site] += m_run->machine().costs[site];
}

}  // namespace launchlab::sim
