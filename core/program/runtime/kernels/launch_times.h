#pragma once

#include <map>
#include <memory>
#include <unordered_map>

#include "core/engine/estimate/run_timer.h"
#include "core/program/runtime/kernels/launch_list.h"

namespace launchlab::runtime {

/// What launches would take on the card, and what their lines cost. A kernel is listened to the first time that it runs
/// with a configuration, and after that is judged by how many instructions it runs.
class LaunchTimes final : public Part {
 public:
  explicit LaunchTimes(Context& context);

  /// Subscribes to the run if there is something to learn from it. The result must outlive the run.
  std::unique_ptr<engine::estimate::RunTimer> listenTo(sim::KernelRun& run, const ListedLaunch& listed);
  void learn(engine::estimate::RunTimer& timer, const sim::KernelRun& run, const ListedLaunch& listed);
  /// Counts one run, of the whole grid, and returns its microseconds. The instructions are without its children's,
  /// whose time is `further`, with that of its waits for a clock.
  double add(ListedLaunch& listed, uint64_t instructions, const std::vector<sim::LineCost>& costs, double further = 0);

  void finish() override { recordCosts(); }

 private:
  void recordCosts();

  Context& m_context;
  cuda::Rates m_rates;
  std::map<const Function*, engine::estimate::LoweredKernel> m_lowered;
  std::unordered_map<std::string, engine::Estimate> m_estimates;
  /// By site.
  std::map<const Function*, std::vector<sim::LineCost>> m_costs;
  Stopwatch m_sinceRecorded;
};

}  // namespace launchlab::runtime
