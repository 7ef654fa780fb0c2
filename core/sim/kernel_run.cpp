#include "core/sim/kernel_run.h"

#include <fmt/core.h>

#include "core/base/files.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/sim/barriers.h"
#include "core/sim/block_start.h"
#include "core/sim/checks/hangs.h"
#include "core/sim/checks/in_flight.h"
#include "core/sim/checks/ordering.h"
#include "core/sim/checks/peer_visits.h"
#include "core/sim/device/family.h"
#include "core/sim/side_by_side/side_by_side.h"
#include "core/sim/waits.h"
#include "core/sim/warp_runner.h"

namespace launchlab::sim {
namespace {

constexpr uint64_t instructionsPerTurn = 200'000;
constexpr uint64_t instructionsPerLook = 4096;
constexpr int barriersPerTurn = 64;
constexpr uint64_t idleRoundsPerLook = 16;
/// A test of an mbarrier fails at least this often, in case a thread that keeps busy is waiting for that.
constexpr uint64_t roundsPerGivingUp = 64;
/// The gaps between attempts to prove a hang grow with the run, so that they cost a correct kernel little.
constexpr uint64_t shortestProofGap = 20'000;
constexpr uint64_t longestProofGap = 20'000'000;

struct OutOfBudget {};

}  // namespace

uint64_t coresToUse() {
  constexpr uint64_t most = 256;
  return std::min(parseNumber<uint64_t>(environmentVariable("LAUNCHLAB_SIM_CORES")).value_or(coreCount()), most);
}

KernelRun::KernelRun(Machine machine, GridBudget budget, SideBySide* sideBySide)
    : m_machine(std::move(machine)),
      m_budget(std::move(budget)),
      m_sideBySide(sideBySide),
      m_total(roundUp(std::min(m_machine.order.size(), m_budget.mostBlocks), volume(m_machine.cluster))),
      m_pace(m_total, m_budget.spent(0, 0), m_budget.spreadShare),
      m_nextProof(shortestProofGap) {
  m_machine.gridClock.start = tick(m_machine);
  m_machine.lookAtBudget = [this] {
    m_machine.nextLook = m_machine.instructionsRun + instructionsPerLook;
    if (spent() >= 1) throw OutOfBudget{};
  };
  if (m_machine.config.cooperative)
    m_machine.gridWorkspace = m_machine.memory.allocate("the grid's barrier", 64).address;
}

void KernelRun::listen(Listener& listener, std::initializer_list<Topic> topics) {
  for (const Topic topic : topics) m_machine.listeners.add(listener, topic);
}

bool KernelRun::run(PauseCondition until) {
  if (std::exchange(m_hasEnded, true)) return true;
  m_machine.until = std::move(until);
  try {
    if (!trySideBySide()) runRounds();
  } catch (const OutOfBudget&) {
    retire();
  } catch (const Misled&) {
    retire();
  } catch (const Aborted&) {
    m_machine.fault = Aborted::fault;
  }
  m_hasEnded = !m_machine.pause;
  if (m_hasEnded && m_machine.family) m_done = m_machine.family->finish(m_machine, m_budget, m_done);
  if (m_hasEnded)
    for (Region& region : m_machine.memory.regions()) region.tidy(m_machine.gridClock.start);
  return m_hasEnded;
}

bool KernelRun::trySideBySide() {
  SideBySide* sideBySide = std::exchange(m_sideBySide, nullptr);
  if (sideBySide == nullptr || m_machine.until) return false;
  const std::optional<uint64_t> done = sideBySide->run(m_machine, m_budget);
  m_done = done.value_or(0);
  if (!done) m_pace = Pace(m_total, spent(), m_budget.spreadShare);
  return m_ranSideBySide = done.has_value();
}

bool KernelRun::runAlone(uint64_t number) try {
  admit(number, number);
  StretchRunner* const stretches = m_machine.stretches;
  while (!m_running.empty()) {
    resetRound();
    giveTurn(*m_running.front());
    retire();
    // A proof needs every register as the code left it, so a round without stretches comes first.
    const bool putsOffProof =
        !m_running.empty() && m_machine.stretches != nullptr && m_machine.instructionsRun >= m_nextProof;
    m_machine.stretches = putsOffProof ? nullptr : stretches;
    if (!m_running.empty() && !putsOffProof && isStuck()) throw NotIndependent{};
  }
  return true;
} catch (const OutOfBudget&) {
  return false;
}

double KernelRun::spent() const {
  if (m_machine.claims == nullptr) m_machine.memory.requireHeadroom();
  return m_budget.spent(m_done, m_machine.instructionsRun);
}

void KernelRun::runRounds() {
  while (m_machine.pause || beginRound()) {
    for (; m_turn.block < m_running.size(); m_turn = {m_turn.block + 1}) {
      giveTurn(*m_running[m_turn.block]);
      if (m_machine.pause) return;
    }
    retire();
    if (!m_running.empty() && isStuck()) return;
  }
}

bool KernelRun::beginRound() {
  if (m_done >= m_total || !keepsPace()) return false;
  while (started() < m_total && (m_running.empty() || m_machine.config.cooperative)) admit();
  resetRound();
  return true;
}

void KernelRun::resetRound() {
  m_machine.progressed = false;
  if (++m_rounds % roundsPerGivingUp == 0 || m_idleRounds != 0)
    for (const auto& block : m_running) giveUpWaits(*block);
  m_turn = {};
}

bool KernelRun::keepsPace() {
  const double share = spent();
  // Blocks that wait for each other set no pace, and in another order they would prove no deadlock.
  if (m_running.size() > volume(m_machine.cluster) && !m_machine.order.isSpread()) return share < 1;
  const Pace::Step step = m_pace.next(m_done, share);
  if (step == Pace::Step::Spread) {
    m_machine.order.spread();
    // The block in hand may take all that is left, so the last runs beside it.
    if (!m_running.empty() && hasRoom()) admit();
  }
  return step != Pace::Step::Stop;
}

void KernelRun::admit() {
  const uint64_t count = volume(m_machine.cluster);
  for (uint64_t rank = 0; rank < count; ++rank) {
    const uint64_t turn = started();
    admit(turn, m_machine.order.next());
  }
  if (count > 1) formCluster(std::span(m_running).last(count));
}

void KernelRun::admit(uint64_t turn, uint64_t number) {
  if (m_running.empty()) m_rounds = m_idleRounds = 0;
  if (m_spare.empty()) m_spare.push_back(makeBlock(m_machine));
  Block& block = *m_running.emplace_back(std::move(m_spare.back()));
  m_spare.pop_back();
  beginBlock(block, turn, number);
}

void KernelRun::giveTurn(Block& block) {
  do {
    if (!m_machine.pause) m_turn = {m_turn.block, m_turn.phase, 0, false, m_machine.instructionsRun};
    for (; m_turn.warp < block.warps.size(); ++m_turn.warp) {
      runWarp(block.warps[m_runsWarpsBackwards ? block.warps.size() - 1 - m_turn.warp : m_turn.warp]);
      if (m_machine.pause) return;
      m_turn.released = releaseBarriers(block) || m_turn.released;
    }
  } while (++m_turn.phase < barriersPerTurn && m_turn.released && block.threadsAlive != 0 &&
           m_machine.instructionsRun - m_turn.instructionsBefore <= instructionsPerTurn);
}

void KernelRun::retire() {
  for (auto& block : m_running) {
    if (block->threadsAlive != 0) continue;
    if (block->cluster != nullptr) {
      if (threadsAliveIn(*block->cluster) != 0) continue;
      landStores(memberOf(*block));
      checkPeerVisits(memberOf(*block));
    }
    m_spare.push_back(std::move(block));
  }
  m_done += std::erase(m_running, nullptr);
}

/// True when running on can add nothing. A hang is reported only when it is certain.
bool KernelRun::isStuck() {
  if (m_machine.clockWaits.hasYielded) {
    m_machine.fault = "CUDA_ERROR_LAUNCH_TIMEOUT";
    return true;
  }
  const bool repeats = stateRepeats();
  Waits waits{repeats, repeats};
  if (repeats || m_idleRounds == idleRoundsPerLook || m_machine.instructionsRun >= m_nextProof) {
    m_nextProof =
        m_machine.instructionsRun + std::clamp(m_machine.instructionsRun / 2, shortestProofGap, longestProofGap);
    if (loopsForever(std::span(m_running).first(volume(m_machine.cluster))))
      return reportHang(m_running,
                        repeats ? "nothing that they wait for will change" : "nothing in their loop can ever end it");
    const bool mayEndWaits = m_machine.blockWaits == BlockWaits::EndedByAListener && volume(m_machine.config.grid) > 1;
    if (!repeats && !mayEndWaits) waits = endlessWaits(m_running);
  }
  const bool allHaveBegun = started() == volume(m_machine.config.grid);
  const bool fillTheCard = m_running.size() >= m_machine.blocksResident && !m_machine.order.isSpread();
  const bool waitsInVain = allHaveBegun || m_machine.blockWaits == BlockWaits::Impossible;
  if (waits.inSomeBlock && (waitsInVain || (waits.inEveryBlock && fillTheCard)))
    return reportHang(m_running, "nothing that they wait for will change");
  // What they wait for may be up to a block that was left out.
  if (waits.inEveryBlock && !hasRoom()) return true;
  // It may be up to one that has not begun. A wait that proves nothing gets that help too, in time.
  if (waits.inSomeBlock || (m_idleRounds != 0 && m_idleRounds % (idleRoundsPerLook * 16) == 0))
    for (size_t more = m_running.size() / volume(m_machine.cluster); more != 0 && hasRoom(); --more) admit();
  return false;
}

/// Memory is unchanged and every thread is exactly as it was some rounds ago.
bool KernelRun::stateRepeats() {
  m_idleRounds = m_machine.progressed ? 0 : m_idleRounds + 1;
  if (m_idleRounds == 0) m_statesSeen.clear();
  if (m_idleRounds == 0 || m_idleRounds % idleRoundsPerLook != 0) return false;
  std::string state;
  for (const auto& block : m_running) {
    for (const Warp& warp : block->warps) {
      state += contentHash({reinterpret_cast<const char*>(warp.storage.data()), warp.storage.size() * slotBytes});
      for (const Group& group : warp.groups) state += fmt::format("{} {} ", group.pc, group.lanes);
    }
  }
  return !m_statesSeen.insert(contentHash(state)).second;
}

}  // namespace launchlab::sim
