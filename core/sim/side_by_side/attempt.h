#pragma once

#include <condition_variable>
#include <list>
#include <thread>

#include "core/sim/side_by_side/core.h"
#include "core/sim/side_by_side/dealer.h"

namespace launchlab::sim {

/// One try at running a launch's blocks side by side. The calling thread runs blocks too, and it alone asks the budget
/// and tells a listener. Other threads join only once the launch is seen to be worth them.
class Attempt {
 public:
  /// The graver comes later.
  enum class Ending : uint8_t { Kept, StartOver, NotIndependent };

  Attempt(Machine& machine, const GridBudget& budget, const Stretches& stretches, Lessons& lessons);

  /// Unless it is kept, memory and the machine are as they were. What the budget or a listener throws comes through.
  Ending run();
  [[nodiscard]] uint64_t blocksDone() const { return m_blocksDone; }
  /// The block in which independence came into doubt.
  [[nodiscard]] uint64_t suspect() const { return m_suspect; }

 private:
  void lead();
  void help();
  /// Turns what the work throws into the attempt's ending.
  void guarded(const Core* core, const std::function<void()>& work);
  Core& addCore(Listeners listeners, bool leads);
  void runHands(Core& core, bool leads);
  bool keepsPace();
  void recruit();
  void awaitHelpers();
  void keep();

  Machine& m_machine;
  const GridBudget& m_budget;
  const Stretches& m_stretches;
  uint64_t m_blocks;
  Ledger m_ledger;
  Dealer m_dealer;
  Pace m_pace;
  const Listener* m_sampler = nullptr;
  /// Of its sample. No block is dealt until it has said.
  uint64_t m_stride = 0;
  std::exception_ptr m_failure;

  std::atomic<bool> m_isStopped = false;
  std::atomic<uint64_t> m_blocksDone = 0;
  std::atomic<uint64_t> m_instructions = 0;

  std::mutex m_mutex;
  std::condition_variable m_helperEnded;
  size_t m_helpersEnded = 0;
  Ending m_ending = Ending::Kept;
  uint64_t m_suspect = 0;
  std::list<Core> m_cores;
  std::vector<std::jthread> m_helpers;
};

}  // namespace launchlab::sim
