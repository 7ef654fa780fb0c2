#pragma once

#include <map>
#include <tuple>

#include "core/program/runtime/kernels/kernel_budget.h"
#include "core/program/runtime/kernels/program_runtime.h"
#include "core/sim/repeats.h"

namespace launchlab::runtime {

/// Runs launches on the simulator when their streams get to them, and records what they show.
class KernelRunner final : public Part {
 public:
  explicit KernelRunner(Context& context) : m_context(context) {}

  void run(Invocation& launch, Running& running);
  /// The host goes on with results that a spot check left incomplete, so a later launch may be given nonsense.
  void noteMisledHost() { m_hostIsMisled = true; }

 private:
  class Progress;

  bool reuse(const Invocation& launch, const std::string& identity, Running& running);
  /// Begins it, or goes on with it.
  void simulate(const std::shared_ptr<Progress>& progress, const KernelBudget& budget, Running& running);
  void start(Progress& progress, sim::Listener* listener);
  sim::LaunchRequest requestFor(const Invocation& launch);
  /// Returns the error that the card would give.
  cudaError_t judge(Progress& progress, bool hangIsCertain = true);
  void report(const ListedLaunch& listed, Finding finding);
  /// For a spot check, whose later launches must conclude nothing from what the missing blocks would have written.
  void leaveIncomplete(const Invocation& launch, bool hasRun);

  Context& m_context;
  sim::Repeats m_repeats;
  std::map<const Module*, std::shared_ptr<ProgramRuntime>> m_runtimes;
  bool m_hostIsMisled = false;
  /// A mistake in a kernel is told once, however many configurations it shows in.
  std::map<std::tuple<const Function*, FindingKind, Severity, std::optional<int>, std::optional<int>>, Finding> m_told;
};

}  // namespace launchlab::runtime
