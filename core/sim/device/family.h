#pragma once

#include <set>

#include "core/sim/device/caller.h"
#include "core/sim/device/child_streams.h"
#include "core/sim/device/family_races.h"
#include "core/sim/virtual_gpu.h"

namespace launchlab::sim {

/// A launch whose kernel calls the CUDA runtime, and all that descends from it. A child runs as late as CUDA allows,
/// once its parent's threads have ended, so a parent that does not wait for a result never gets it by luck.
class Family {
 public:
  /// Makes a child's run, with the rest of the launch's state left as it is.
  using Starter =
      std::function<std::unique_ptr<KernelRun>(const Code&, LaunchRequest, const Machine& root, ChildOrigin)>;

  /// What lasts only while a grid's threads run.
  struct Running {
    ChildStreams streams;
    /// By thread: its last error, and the line that caused it.
    std::map<uint64_t, std::pair<int, uint32_t>> errors;
    /// The launches that have a parameter buffer and have yet to be made, by its address.
    std::map<uint64_t, std::pair<uint64_t, LaunchConfig>> configured;
    /// The threads that have launched, among the blocks that the card holds at once.
    std::unordered_set<uint64_t> launchers;
    uint64_t wave = 0;
    /// Where errors' names and wordings have been put.
    std::map<std::string, uint64_t> texts;
  };

  Family(const Code& root, LaunchRequest request, Starter start);

  /// Call it when a grid's threads have ended. For the host's, it runs all the children within the budget and adds what
  /// they did to `machine`. A block counts as done only with its children, so it returns how many still do.
  uint64_t finish(Machine& machine, const GridBudget& budget, uint64_t blocksDone);
  [[nodiscard]] uint64_t childInstructions() const { return m_childInstructions; }

  /// For the calls of the grid that is running.
  [[nodiscard]] DeviceRuntime& runtime() const;
  Running& running() { return m_running; }
  FamilyRaces& races() { return m_races; }
  /// Throws an UnsupportedError for an address that is no kernel's that was decoded.
  [[nodiscard]] const Code& kernelAt(uint64_t address, const Caller& caller) const;
  /// Queues a child that has its work filled in, or throws a Refusal.
  void launch(const Caller& caller, Grid child, uint64_t stream);
  /// It becomes the thread's last error, and a finding.
  void noteRefusal(const Caller& caller, std::string_view call, const Refusal& refusal);
  int lastError(const Caller& caller, bool clears);

 private:
  void requireRoom(const Caller& caller);
  void endThreads(Grid& grid, Machine& machine);
  Grid& openNextChild(Grid& parent);
  /// False when the budget ran out.
  bool run(Grid& child, Machine& root, const GridBudget& budget, uint64_t blocksDone);

  const Code& m_root;
  LaunchRequest m_request;
  Starter m_start;
  Grids m_grids;
  FamilyRaces m_races{m_grids};
  uint32_t m_current = 0;
  uint64_t m_handles;
  Running m_running{ChildStreams(m_handles)};
  /// By site and error.
  std::map<std::pair<uint32_t, int>, Finding> m_refusals;
  uint64_t m_childInstructions = 0;
};

}  // namespace launchlab::sim
