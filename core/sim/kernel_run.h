#pragma once

#include "core/sim/machine.h"
#include "core/sim/pace.h"

namespace launchlab::sim {

class SideBySide;

struct GridBudget {
  /// The share of it that is gone, once this many blocks and warp instructions are done. It is asked often.
  std::function<double(uint64_t blocks, uint64_t instructions)> spent = [](uint64_t, uint64_t) { return 0.0; };
  /// How much of it a grid that cannot fit may take, for a spread of its blocks.
  double spreadShare = 1;
  uint64_t mostBlocks = UINT64_MAX;
  /// With any, blocks run side by side where that changes nothing. `spent` should then go by the time.
  uint64_t cores = 0;
  /// Called first on each thread that helps.
  std::function<void()> helperBegins = [] {};
};

/// All that this process may use. LAUNCHLAB_SIM_CORES replaces it, and zero there keeps blocks in order.
uint64_t coresToUse();

/// A launch in progress. Unless they prove independent, its blocks or clusters run one by one, so that findings are the
/// same on every run. Another block joins those running only while they wait for something. It ends early at a proven
/// hang, which it reports, and where the budget does not reach.
class KernelRun {
 public:
  KernelRun(Machine machine, GridBudget budget, SideBySide* sideBySide = nullptr);
  KernelRun(const KernelRun&) = delete;
  KernelRun& operator=(const KernelRun&) = delete;
  ~KernelRun() { m_machine.memory.release(m_machine.gridWorkspace); }

  void listen(Listener& listener, std::initializer_list<Topic> topics);
  /// Before it runs: each block gives its last warp the first turn.
  void runWarpsBackwards() { m_runsWarpsBackwards = true; }
  /// Runs to the end and returns true, or pauses before an instruction for which `until` holds. The next call starts
  /// with that instruction, and does not ask about it again. Pausing changes no result or finding.
  bool run(PauseCondition until = {});
  /// For one core of many: runs this block to its end. False when the budget ran out first.
  bool runAlone(uint64_t number);
  /// After it has ended at a hang: something outside the launch has written to memory, so it can run on.
  void takeBackHang() {
    m_hasEnded = false;
    m_machine.fault.clear();
    m_machine.clockWaits.hasYielded = false;
    m_idleRounds = 0;
    m_statesSeen.clear();
  }
  void yieldBeforeTimeLimits(bool yields) { m_machine.clockWaits.yields = yields; }

  /// With its pause, its costs by line and its fault.
  [[nodiscard]] const Machine& machine() const { return m_machine; }
  /// Those that have begun and not ended, with their warps' registers and their shared arrays.
  [[nodiscard]] const std::vector<std::unique_ptr<Block>>& blocks() const { return m_running; }
  [[nodiscard]] uint64_t blocksDone() const { return m_done; }
  [[nodiscard]] bool ranSideBySide() const { return m_ranSideBySide; }

 private:
  /// How far the round has come, for going on after a pause.
  struct Turn {
    size_t block = 0;
    int phase = 0;
    size_t warp = 0;
    bool released = false;
    uint64_t instructionsBefore = 0;
  };

  bool trySideBySide();
  void runRounds();
  bool beginRound();
  void resetRound();
  bool keepsPace();
  [[nodiscard]] double spent() const;
  [[nodiscard]] uint64_t started() const { return m_machine.order.turns(); }
  [[nodiscard]] bool hasRoom() const { return started() < m_total && m_running.size() < m_machine.blocksResident; }
  void admit();
  void admit(uint64_t turn, uint64_t number);
  void giveTurn(Block& block);
  void retire();
  bool isStuck();
  bool stateRepeats();

  Machine m_machine;
  GridBudget m_budget;
  SideBySide* m_sideBySide;
  uint64_t m_total;
  uint64_t m_done = 0;
  Pace m_pace;
  Turn m_turn;
  bool m_hasEnded = false;
  bool m_runsWarpsBackwards = false;
  bool m_ranSideBySide = false;
  uint64_t m_nextProof;
  std::vector<std::unique_ptr<Block>> m_running;
  std::vector<std::unique_ptr<Block>> m_spare;
  uint64_t m_rounds = 0;
  uint64_t m_idleRounds = 0;
  std::set<std::string> m_statesSeen;
};

}  // namespace launchlab::sim
